/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What git would run for a repository that the launch didn't look at. */
#ifndef PINFOLD_GIT_NESTED_H
#define PINFOLD_GIT_NESTED_H

#include "git/repository.h"
#include "rules/facts.h"
#include "util/error.h"

/*
 * Adds to @paths what the configuration of @repository names, and each link and file
 * that its hooks lead to. @facts are the run's.
 */
int pinfold_nested_survey(const struct pinfold_facts *facts, int root,
			  const struct pinfold_repository *repository, struct pinfold_strv *paths,
			  struct pinfold_error *err);

#endif
