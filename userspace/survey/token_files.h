/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks files that tools must read, such as /etc/profile, for credentials. */
#ifndef PINFOLD_SURVEY_TOKEN_FILES_H
#define PINFOLD_SURVEY_TOKEN_FILES_H

#include "rules/facts.h"

/* Adds the machine's own STARTUP_TOKENS, and to TOOLCHAINS. @facts has its toolchains already. */
void pinfold_tokens_survey(struct pinfold_facts *facts, int root);

#endif
