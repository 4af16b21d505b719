/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Undo and redo as the user meets them: show the plan, ask, carry it out, and say what was left. */
#ifndef PINFOLD_UNDO_UNDO_H
#define PINFOLD_UNDO_UNDO_H

#include "undo/kept_run.h"
#include "undo/selection.h"

struct pinfold_undo_options {
	struct pinfold_selection selection;
	bool redo;
	bool dry_run;
	bool yes; /* don't ask */
};

/* These print all that there is to say, and return an exit status. */
int pinfold_undo(struct pinfold_undo_options *options);

/* For `run --discard`, once the label @label_name has ended. It prints only to standard error. */
int pinfold_undo_discard(const char *folder, const char *label_name,
			 const struct pinfold_facts *facts);

#endif
