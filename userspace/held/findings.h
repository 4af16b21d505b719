/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a run leaves for `pinfold review`, as the summary lists it. */
#ifndef PINFOLD_HELD_FINDINGS_H
#define PINFOLD_HELD_FINDINGS_H

#include "held/record.h"

/* Starts out zeroed. */
struct pinfold_held_findings {
	struct pinfold_held_records waiting; /* files and settings */
	struct pinfold_held_records committed;
	struct pinfold_strv removed; /* protected files that git can bring back */
	bool incomplete; /* some commits or indexes weren't examined */
};

static inline void pinfold_held_findings_clear(struct pinfold_held_findings *findings)
{
	pinfold_held_records_clear(&findings->waiting);
	pinfold_held_records_clear(&findings->committed);
	pinfold_strv_clear(&findings->removed);
}

#define __held_findings __cleanup(pinfold_held_findings_clear)

#endif
