/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The overview of what a label did, which both the text and the HTML report show:
 *
 *	{label, facts: [TEXT], alerts: [{seq, name, severity, reason, response, steps: [[SEQ]]}],
 *	 sections: [{title, rows: [[KIND, SUBJECT, REMARK, TIMES]], advice}], diffs}
 *
 * Every string in it is already escaped for display. TIMES is 0 where nothing is counted.
 * The advice and the diffs may be missing. report/diffs.h describes the latter.
 */
#ifndef PINFOLD_REPORT_OVERVIEW_H
#define PINFOLD_REPORT_OVERVIEW_H

#include "audit/entry.h"
#include "util/error.h"

/* The titles of the sections that the terminal shows in full. */
#define PINFOLD_OVERVIEW_LOST "Lost work that git can't bring back"
#define PINFOLD_OVERVIEW_REVIEW "Review before you run anything"

typedef void pinfold_entry_visitor(const struct pinfold_entry *entry, void *data);

/* Reads the log at @path once. Also calls @visit for each record, unless it is NULL. */
json_t *pinfold_overview_make(const char *path, bool with_diffs, pinfold_entry_visitor *visit,
			      void *data, struct pinfold_error *err);

#endif
