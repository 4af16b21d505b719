/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the two ways of guarding a file share: guards.c checks first, and held_guard.c afterwards. */
#ifndef PINFOLD_SUPERVISOR_INQUIRY_H
#define PINFOLD_SUPERVISOR_INQUIRY_H

#include "git/guard.h"
#include "survey/generation.h"

/* Lasts for the run. */
struct pinfold_checker {
	const struct pinfold_generation *generation;
	const struct pinfold_strv *secrets;
	int root;
	const char *workspace_path;
	int workspace; /* the kernel goes on using @workspace_path if the user renames the folder */
	struct pinfold_made made;
	struct pinfold_git_guard *git;
};

/* Borrows its arguments. Release @checker afterwards, whatever the result. */
int pinfold_checker_init(struct pinfold_checker *checker, const struct pinfold_context *context,
			 const struct pinfold_generation *generation,
			 const struct pinfold_strv *secrets, struct pinfold_error *err);
void pinfold_checker_release(struct pinfold_checker *checker);

int pinfold_checker_open(const struct pinfold_checker *checker, struct pinfold_folder_entry *entry,
			 const char *path, struct pinfold_error *why);

/* One change to a guarded name, while it is being judged. */
struct pinfold_inquiry {
	char *path; /* a folder's ends in a slash */
	struct pinfold_guard_attempt attempt;
	struct pinfold_guard_traits traits; /* zeroed if no guard matches */
};

/* Finds the rule, and examines the target. End @inquiry afterwards, whatever the result. */
int pinfold_inquiry_begin(struct pinfold_inquiry *inquiry, const struct pinfold_checker *checker,
			  const char *path, bool is_folder, struct pinfold_error *why);
/* Leaves the contents of the change to the caller. */
void pinfold_inquiry_end(struct pinfold_inquiry *inquiry);

#define __inquiry __cleanup(pinfold_inquiry_end)

/* Applies every guard to the contents of the change. It takes one that passes as done. */
int pinfold_inquiry_check(struct pinfold_inquiry *inquiry, const struct pinfold_checker *checker,
			  struct pinfold_error *why);

#endif
