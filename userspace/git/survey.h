/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the facts about git at launch. */
#ifndef PINFOLD_GIT_SURVEY_H
#define PINFOLD_GIT_SURVEY_H

#include "git/repository.h"
#include "rules/facts.h"

/*
 * Adds REPOSITORY, WORKTREES and the GIT_* facts, and finds the workspace's @repository.
 * @facts has the homes already, and the workspace if there is one.
 */
int pinfold_git_survey(struct pinfold_facts *facts, int root, struct pinfold_repository *repository,
		       struct pinfold_error *err);

#endif
