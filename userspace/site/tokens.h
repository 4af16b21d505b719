/* SPDX-License-Identifier: GPL-2.0-only */
/* Settings that tools can't do without, and that may hold a credential. */
#ifndef PINFOLD_SITE_TOKENS_H
#define PINFOLD_SITE_TOKENS_H

#include "policy/facts.h"

/*
 * Adds GIT_TOKENS, the machine's own STARTUP_TOKENS, and to TOOLCHAINS.
 * @site has git's facts and its toolchains already.
 */
void pinfold_tokens_survey(struct pinfold_site *site, int root);

#endif
