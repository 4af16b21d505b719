/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a label did, for the terminal and the page alike:
 *
 *	{label, facts: [TEXT], alerts: [{seq, name, severity, reason, response, steps: [[SEQ]]}],
 *	 sections: [{title, rows: [[KIND, SUBJECT, REMARK, TIMES]]}]}
 *
 * Every string in it is safe to show as it is. TIMES is 0 where nothing is counted.
 */
#ifndef PINFOLD_REPORT_OVERVIEW_H
#define PINFOLD_REPORT_OVERVIEW_H

#include "audit/entry.h"
#include "util/error.h"

/* The title of the one section that is never cut short. */
#define PINFOLD_OVERVIEW_REVIEW "Review before you run anything"

typedef void pinfold_entry_visitor(const struct pinfold_entry *entry, void *data);

/* Reads the log at @path once, and shows each record to @visit, unless that is NULL. */
json_t *pinfold_overview_make(const char *path, pinfold_entry_visitor *visit, void *data,
			      struct pinfold_error *err);

#endif
