/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The net change to each file that a label touched. Files made and deleted again are left out. */
#ifndef PINFOLD_REPORT_CHANGES_H
#define PINFOLD_REPORT_CHANGES_H

#include "audit/entry.h"
#include "report/fates.h"
#include "survey/logged_rules.h"
#include "versions/account.h"

/* Starts out zeroed, but for @logged. */
struct pinfold_changes {
	const struct pinfold_logged_rules *logged;
	struct pinfold_fates fates;
	size_t untracked; /* changes for which there was no room */
};

void pinfold_changes_add(struct pinfold_changes *changes, const struct pinfold_entry *entry);
/* Puts @account's changes in place of what the log said of kept paths. Call it last. */
void pinfold_changes_take_account(struct pinfold_changes *changes,
				  const struct pinfold_account *account);
void pinfold_changes_release(struct pinfold_changes *changes);

/* Returns rows for the overview. A folder with many changes gets one row of counts. */
json_t *pinfold_changes_list(const struct pinfold_changes *changes);

#endif
