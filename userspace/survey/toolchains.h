/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The folders on PATH, and the trees that their programs were installed in. */
#ifndef PINFOLD_SURVEY_TOOLCHAINS_H
#define PINFOLD_SURVEY_TOOLCHAINS_H

#include "rules/facts.h"

/*
 * Adds PATH, PROJECT_PATH, TOOLCHAINS, TOOL_HOMES and TOOL_SETTINGS.
 * @facts has its homes and project already.
 */
void pinfold_toolchains_survey(struct pinfold_facts *facts, int root, const char *search_path);

#endif
