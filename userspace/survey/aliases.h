/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The kernel judges a file by its one canonical name, which may not be the path in the rule.
 * This extends each rule to the files that its paths really lead to: through symbolic links and
 * bind mounts, and under the other names of a hard link.
 */
#ifndef PINFOLD_SURVEY_ALIASES_H
#define PINFOLD_SURVEY_ALIASES_H

#include "survey/anchors.h"

/* Adds rules to @book, and ALIAS objects to @objects. Call pinfold_anchors_choose() first. */
int pinfold_aliases_add(const struct pinfold_facts *facts, const struct pinfold_anchors *anchors,
			struct pinfold_rulebook *book, struct pinfold_objects *objects,
			struct pinfold_error *err);

#endif
