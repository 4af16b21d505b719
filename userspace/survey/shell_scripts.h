/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Follows shell scripts to the files that they source or run. Nothing is executed. */
#ifndef PINFOLD_SURVEY_SHELL_SCRIPTS_H
#define PINFOLD_SURVEY_SHELL_SCRIPTS_H

#include "survey/shell_expand.h"

/* The caller sets @root, @wide, @folder and @scope, and zeroes the rest. */
struct pinfold_scripts {
	int root;
	const struct pinfold_strv *wide; /* folders too broad to protect as a whole */
	const char *folder; /* where a relative path starts */
	struct pinfold_scope scope;

	struct pinfold_strv runs; /* resolved patterns for what they source or run */
	struct pinfold_strv path; /* the entries that they put on PATH */
	struct pinfold_strv files; /* the files that were read */
	struct pinfold_strv credentials; /* the files that hold a credential */
	bool incomplete; /* a limit was reached */

	struct pinfold_strv loaders; /* functions that source their argument */
	size_t listed;
	size_t steps;
	unsigned int depth;
};

/* Reads each file that the resolved @pattern matches, and all that those source. */
void pinfold_scripts_read(struct pinfold_scripts *scripts, const char *pattern);

/* Likewise for the files that a shell's @word may name, which are added to the runs too. */
void pinfold_scripts_source(struct pinfold_scripts *scripts, const char *word);
void pinfold_scripts_release(struct pinfold_scripts *scripts);

#define __scripts __cleanup(pinfold_scripts_release)

#endif
