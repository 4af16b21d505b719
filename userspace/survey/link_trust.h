/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decides which symbolic links a rule may follow, by who could have made them. */
#ifndef PINFOLD_SURVEY_LINK_TRUST_H
#define PINFOLD_SURVEY_LINK_TRUST_H

#include "survey/anchors.h"

/* Whether @path is in one of the user's own folders, such as the home or the workspace. */
bool pinfold_facts_is_local(const struct pinfold_facts *facts, const char *path);

/* Returns the first of @links that came with the project or that a label could have made, or NULL. */
const char *pinfold_link_find_untrusted(const struct pinfold_facts *facts,
					const struct pinfold_anchors *anchors,
					const struct pinfold_rulebook *book,
					const struct pinfold_strv *links);

/* Whether another user made one of @links in a folder such as /tmp, where anyone can. */
bool pinfold_link_is_planted(int root, const struct pinfold_strv *links);

#endif
