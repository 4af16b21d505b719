/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of a run that the user asks diff or undo about: [LABEL] [--since TIME] [-- PATH...] */
#ifndef PINFOLD_UNDO_SELECTION_H
#define PINFOLD_UNDO_SELECTION_H

#include "versions/account.h"

/* Starts out zeroed. */
struct pinfold_selection {
	const char *label; /* or NULL */
	uint64_t since; /* as in struct pinfold_account_options */
	struct pinfold_strv paths; /* absolute; none: all */
};

void pinfold_selection_clear(struct pinfold_selection *selection);

#define __selection __cleanup(pinfold_selection_clear)

/*
 * Takes the paths after a "--" off the end of the arguments, and returns how many arguments are
 * left for getopt(); or -1.
 */
int pinfold_selection_take_paths(struct pinfold_selection *selection, int argc, char **argv,
				 struct pinfold_error *err);

/* Reads a time ago, such as 10m. */
int pinfold_selection_set_since(struct pinfold_selection *selection, const char *text,
				struct pinfold_error *err);

/* Fails unless the run of @label changed something within each of the paths. */
int pinfold_selection_check(struct pinfold_selection *selection,
			    const struct pinfold_account *account, const char *label,
			    struct pinfold_error *err);

#endif
