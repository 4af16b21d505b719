/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the facts that a policy's variables stand for. */
#ifndef PINFOLD_SURVEY_SURVEY_H
#define PINFOLD_SURVEY_SURVEY_H

#include "git/repository.h"
#include "survey/setup.h"

/* Fills in @setup's facts and its folders of policies, and finds the workspace's @repository. */
int pinfold_facts_survey(struct pinfold_setup *setup, const struct pinfold_setup_request *request,
			 struct pinfold_repository *repository, struct pinfold_error *err);

#endif
