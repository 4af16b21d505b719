/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that git's configuration names. */
#ifndef PINFOLD_SITE_GITCONFIG_H
#define PINFOLD_SITE_GITCONFIG_H

#include "policy/facts.h"
#include "site/repository.h"

/* Adds GIT_RUNS, GIT_READS and GIT_OTHERS, for the system, the homes in @site and @repository. */
void pinfold_gitconfig_survey(struct pinfold_site *site, int root,
			      const struct pinfold_repository *repository);

#endif
