/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the repositories from which the workspace's borrows objects. */
#ifndef PINFOLD_GIT_ALTERNATES_H
#define PINFOLD_GIT_ALTERNATES_H

#include "rules/facts.h"

/* Adds GIT_BORROWED for each of GIT_DIRS and of the @submodules' git folders. */
void pinfold_alternates_survey(struct pinfold_facts *facts, int root,
			       const struct pinfold_strv *submodules);

#endif
