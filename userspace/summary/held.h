/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The summary's lists of what waits for `pinfold review`. */
#ifndef PINFOLD_SUMMARY_HELD_H
#define PINFOLD_SUMMARY_HELD_H

#include "held/findings.h"
#include "rules/facts.h"

void pinfold_summary_print_held(const struct pinfold_held_findings *findings,
				const struct pinfold_facts *facts);

/* The path of @record and what became of it, safe for a terminal. The caller frees it. */
char *pinfold_summary_describe_held(const struct pinfold_held_record *record,
				    const struct pinfold_facts *facts);

#endif
