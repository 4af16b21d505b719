/* SPDX-License-Identifier: GPL-2.0-only */
/* Settings that tools can't do without, and that may hold a credential. */
#ifndef PINFOLD_SURVEY_TOKENS_H
#define PINFOLD_SURVEY_TOKENS_H

#include "rules/facts.h"

/* Adds the machine's own STARTUP_TOKENS, and to TOOLCHAINS. @facts has its toolchains already. */
void pinfold_tokens_survey(struct pinfold_facts *facts, int root);

#endif
