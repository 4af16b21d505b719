/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has git compare what some files held before a run with what they hold now. */
#ifndef PINFOLD_DIFF_COMPARISON_H
#define PINFOLD_DIFF_COMPARISON_H

#include "diff/scratch.h"
#include "versions/account.h"

enum pinfold_side {
	PINFOLD_SIDE_KEPT,
	PINFOLD_SIDE_NOW,
	PINFOLD_SIDES
};

struct pinfold_compared_file {
	const struct pinfold_change *change;
	const char *name; /* in the patch; points into the change's path */
	const char *left_out; /* why it isn't in the patch, or NULL; static */
	size_t blobs[PINFOLD_SIDES]; /* counted from 1; 0 if that side is no file or link */
};

/* Starts out zeroed, but for the first three. */
struct pinfold_comparison {
	struct pinfold_account *account;
	const char *top; /* the folder that the patch's names start from */
	bool sha256; /* a patch to a binary file must name it by the hash that its repository uses */

	struct pinfold_compared_file *files;
	size_t count;
	struct pinfold_scratch *scratch;
	struct pinfold_buffer trees[PINFOLD_SIDES]; /* their names */
};

/* Whether git can show any of @change. It knows files, links, and the owner's execute bit. */
bool pinfold_comparison_can_show(const struct pinfold_change *change);

/* Adds such a change, which lies beneath @top. Keep to the account's order. */
void pinfold_comparison_add(struct pinfold_comparison *comparison,
			    const struct pinfold_change *change);

/* Hands the files to git. Call it once, after the last is added. */
int pinfold_comparison_load(struct pinfold_comparison *comparison, struct pinfold_error *err);

enum pinfold_comparison_form {
	PINFOLD_FORM_PATCH, /* for `git apply` */
	PINFOLD_FORM_READABLE, /* without binary data, and with names in UTF-8 */
	PINFOLD_FORM_STAT,
	PINFOLD_FORM_NAMES, /* as --name-status -z, in the order of the patch */
};

/* @line may hold any bytes. Its newline is left off, and a NUL follows it. */
typedef void pinfold_line_visitor(const char *line, size_t length, void *data);

/* Calls @visit for each line that git prints. @columns is the width of PINFOLD_FORM_STAT. */
int pinfold_comparison_print(struct pinfold_comparison *comparison,
			     enum pinfold_comparison_form form, unsigned int columns,
			     pinfold_line_visitor *visit, void *data, struct pinfold_error *err);

void pinfold_comparison_release(struct pinfold_comparison *comparison);

#define __comparison __cleanup(pinfold_comparison_release)

#endif
