/* SPDX-License-Identifier: GPL-2.0-only */
/* What the shells run as they start, and what direnv runs on entering the workspace. */
#ifndef PINFOLD_SITE_STARTUP_H
#define PINFOLD_SITE_STARTUP_H

#include "policy/facts.h"

/*
 * Adds STARTUP_RUNS, STARTUP_TOKENS and ENVRC_RUNS, and to PROJECT_PATH and TOOLCHAINS.
 * @site has its toolchains already. If @own, the user is the caller, whose variables count.
 */
void pinfold_startup_survey(struct pinfold_site *site, int root, bool own);

#endif
