/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The work trees that share a repository, and so are one project. */
#ifndef PINFOLD_GIT_WORKTREES_H
#define PINFOLD_GIT_WORKTREES_H

#include "rules/facts.h"
#include "git/repository.h"

/* The new path of the main work tree, or of a bare repository itself. */
char *pinfold_worktrees_main(int root, const struct pinfold_repository *repository);

/* Adds WORKTREES. @facts has its repository already. */
void pinfold_worktrees_survey(struct pinfold_facts *facts, int root,
			      const struct pinfold_repository *repository);

/* Adds OUTER_PROJECTS, for a repository around the workspace's own. */
void pinfold_worktrees_add_outer(struct pinfold_facts *facts, int root,
				 const struct pinfold_repository *outer);

#endif
