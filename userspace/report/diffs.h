/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The diff of each changed file, for the page:
 *
 *	{files: [{kind, name, note, text}], notes: [TEXT]}
 *
 * Every string is escaped for display, but for the tabs and newlines in a text. A page gets
 * shared, so it has nothing from a file that may hold a secret.
 */
#ifndef PINFOLD_REPORT_DIFFS_H
#define PINFOLD_REPORT_DIFFS_H

#include "survey/logged_rules.h"
#include "versions/account.h"

/* The keys of @watched are the paths that the log calls watched, whatever the policy says now. */
json_t *pinfold_diffs_make(struct pinfold_account *account,
			   const struct pinfold_logged_rules *logged, const json_t *watched);

#endif
