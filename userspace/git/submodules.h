/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The git folders of a repository's submodules, which lie beneath its folder `modules`. */
#ifndef PINFOLD_GIT_SUBMODULES_H
#define PINFOLD_GIT_SUBMODULES_H

#include "rules/facts.h"

/*
 * Adds each submodule's git folder to @folders, and the folders on the way to it: a
 * submodule's name is a path. It stops after a fixed number of names.
 */
void pinfold_submodules_list(const struct pinfold_facts *facts, int root,
			     struct pinfold_strv *folders);

/*
 * Adds GIT_LOOKALIKES, from the @folders of that list. The git folder of a submodule named
 * src/hooks is modules/src/hooks, which by its name is the hooks of a submodule named src.
 */
void pinfold_submodules_add_lookalikes(struct pinfold_facts *facts, int root,
				       const struct pinfold_strv *folders);

#endif
