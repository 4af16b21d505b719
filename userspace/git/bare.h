/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the git folders in the workspace that no rule would know by their name. */
#ifndef PINFOLD_GIT_BARE_H
#define PINFOLD_GIT_BARE_H

#include "rules/facts.h"

/*
 * Adds them to GIT_OTHERS. The search is breadth first and has a fixed budget, so that a
 * launch stays quick in a workspace of any size.
 */
void pinfold_bare_survey(struct pinfold_facts *facts, int root, const char *workspace);

#endif
