/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the shells run as they start, and what direnv runs on entering the workspace. */
#ifndef PINFOLD_SURVEY_STARTUP_FILES_H
#define PINFOLD_SURVEY_STARTUP_FILES_H

#include "rules/facts.h"

/*
 * Adds STARTUP_RUNS, STARTUP_TOKENS and ENVRC_RUNS, and to PROJECT_PATH and TOOLCHAINS.
 * @facts has its toolchains already. If @own, the user is the caller, whose variables count.
 */
void pinfold_startup_survey(struct pinfold_facts *facts, int root, bool own);

#endif
