/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where Claude Code keeps a project's sessions and memory, among those of all the others. */
#ifndef PINFOLD_SURVEY_CLAUDE_PROJECT_H
#define PINFOLD_SURVEY_CLAUDE_PROJECT_H

#include "rules/facts.h"

/*
 * Adds the CLAUDE facts, once @facts has the home, the workspace and the repository. @chosen is
 * CLAUDE_CONFIG_DIR, or NULL.
 */
void pinfold_claude_survey(struct pinfold_facts *facts, int root, const char *chosen);

#endif
