/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Once a label has ended, finds the content for protected names that it left in an index, a commit
 * or a stash. The developer's next checkout would write that, and a later run must not trust it.
 */
#ifndef PINFOLD_HELD_COMMITTED_H
#define PINFOLD_HELD_COMMITTED_H

#include "git/staged.h"
#include "held/findings.h"
#include "held/known.h"

/*
 * Fills in the rest of @findings, which has the files that wait. Adds each path whose entry in an
 * index changed to the set @restaged.
 */
void pinfold_committed_find(struct pinfold_known *known, const struct pinfold_staged *staged,
			    struct pinfold_held_findings *findings, json_t *restaged);

#endif
