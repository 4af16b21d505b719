/* SPDX-License-Identifier: GPL-2.0-only */
/* Where Claude Code keeps a project's sessions and memory, among those of all the others. */
#ifndef PINFOLD_SITE_CLAUDE_H
#define PINFOLD_SITE_CLAUDE_H

#include "policy/facts.h"

/* Adds CLAUDE_PROJECT, once @site has the home, the workspace and the repository. */
void pinfold_claude_survey(struct pinfold_site *site);

#endif
