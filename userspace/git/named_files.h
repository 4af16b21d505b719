/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files that git's configuration names. */
#ifndef PINFOLD_GIT_NAMED_FILES_H
#define PINFOLD_GIT_NAMED_FILES_H

#include "rules/facts.h"
#include "git/repository.h"

/* Adds GIT_RUNS, GIT_READS and GIT_OTHERS, for the system, the homes in @facts and @repository. */
int pinfold_named_files_survey(struct pinfold_facts *facts, int root,
			       const struct pinfold_repository *repository,
			       struct pinfold_error *err);

/* The same, without the repositories around @repository or a workspace that is a bare one. */
int pinfold_named_files_read(struct pinfold_facts *facts, int root,
			     const struct pinfold_repository *repository,
			     struct pinfold_error *err);

#endif
