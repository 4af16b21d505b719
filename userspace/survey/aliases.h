/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A rule names a path, and the kernel judges the file's one name. This makes the
 * rules hold for what their paths really lead to: past symbolic links, through
 * bind mounts, and under the other names of a hard link.
 */
#ifndef PINFOLD_SURVEY_ALIASES_H
#define PINFOLD_SURVEY_ALIASES_H

#include "survey/anchors.h"

/* Adds rules to @book, and ALIAS objects to @objects. Call pinfold_anchors_choose() first. */
int pinfold_aliases_add(const struct pinfold_facts *facts, const struct pinfold_anchors *anchors,
			struct pinfold_rulebook *book, struct pinfold_objects *objects,
			struct pinfold_error *err);

/* The first of @links that came with the project, or that a label could have made; or NULL. */
const char *pinfold_aliases_untrusted(const struct pinfold_facts *facts,
				      const struct pinfold_anchors *anchors,
				      const struct pinfold_rulebook *book,
				      const struct pinfold_strv *links);

#endif
