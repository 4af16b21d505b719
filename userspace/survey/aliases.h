/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A rule names a path, and the kernel judges the file's one name. This makes the
 * rules hold for what their paths really lead to: past symbolic links, through
 * bind mounts, and under the other names of a hard link.
 */
#ifndef PINFOLD_SURVEY_ALIASES_H
#define PINFOLD_SURVEY_ALIASES_H

#include "survey/setup.h"

/* Adds rules to @setup's book, and ALIAS objects. The anchors have been chosen. */
int pinfold_aliases_add(struct pinfold_setup *setup, struct pinfold_error *err);

/* The first of @links that came with the project, or that a label could have made; or NULL. */
const char *pinfold_aliases_untrusted(const struct pinfold_setup *setup,
				      const struct pinfold_strv *links);

#endif
