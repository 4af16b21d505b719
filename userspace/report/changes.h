/* SPDX-License-Identifier: GPL-2.0-only */
/* What became of each file that a label changed, once its temporary files have come and gone. */
#ifndef PINFOLD_REPORT_CHANGES_H
#define PINFOLD_REPORT_CHANGES_H

#include "audit/entry.h"
#include "survey/logged_rules.h"

/* Starts out zeroed, but for @logged. */
struct pinfold_changes {
	const struct pinfold_logged_rules *logged;
	json_t *fates; /* by path */
	json_t *flagged; /* likewise: the reason for a review */
	size_t bytes; /* of the paths in @fates */
	size_t untracked; /* changes for which there was no room */
};

void pinfold_changes_add(struct pinfold_changes *changes, const struct pinfold_entry *entry);
void pinfold_changes_release(struct pinfold_changes *changes);

/* Rows for a summary: the changes, with busy folders folded, and the files to review. */
json_t *pinfold_changes_list(const struct pinfold_changes *changes);
json_t *pinfold_changes_flagged(const struct pinfold_changes *changes);

#endif
