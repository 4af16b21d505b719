/* SPDX-License-Identifier: GPL-2.0-only */
/* The work trees that share a repository, and so are one project. */
#ifndef PINFOLD_SITE_WORKTREES_H
#define PINFOLD_SITE_WORKTREES_H

#include "policy/facts.h"
#include "site/repository.h"

/* The new path of the main work tree, or of a bare repository itself. */
char *pinfold_worktrees_main(int root, const struct pinfold_repository *repository);

/* Adds WORKTREES. @site has its repository already. */
void pinfold_worktrees_survey(struct pinfold_site *site, int root,
			      const struct pinfold_repository *repository);

#endif
