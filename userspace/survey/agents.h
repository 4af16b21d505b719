/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The agents that have a preset. */
#ifndef PINFOLD_SURVEY_AGENTS_H
#define PINFOLD_SURVEY_AGENTS_H

#include "util/strv.h"

/* Adds the commands of those that are on the caller's PATH to @names. */
void pinfold_agents_find(struct pinfold_strv *names);

#endif
