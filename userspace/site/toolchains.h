/* SPDX-License-Identifier: GPL-2.0-only */
/* The folders on PATH, and the trees that their programs were installed in. */
#ifndef PINFOLD_SITE_TOOLCHAINS_H
#define PINFOLD_SITE_TOOLCHAINS_H

#include "policy/facts.h"

/*
 * Adds PATH, PROJECT_PATH, TOOLCHAINS, TOOL_HOMES and TOOL_SETTINGS.
 * @site has its homes and project already.
 */
void pinfold_toolchains_survey(struct pinfold_site *site, int root, const char *search_path);

#endif
