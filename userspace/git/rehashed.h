/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An index is checked for the hash that its repository uses. With another hash, git
 * would read the same bytes as other entries. `git init` does change it, so an index
 * can't outlast such a change.
 */
#ifndef PINFOLD_GIT_REHASHED_H
#define PINFOLD_GIT_REHASHED_H

#include "guard/folder_entry.h"

#define PINFOLD_REHASHED_MAX 256

/* Starts out zeroed. */
struct pinfold_rehashed {
	int git_dirs[PINFOLD_REHASHED_MAX];
	size_t count;
};

/* Removes the index of the repository whose configuration is at @config. */
int pinfold_rehashed_add(struct pinfold_rehashed *rehashed,
			 const struct pinfold_folder_entry *config, struct pinfold_error *why);

/*
 * Comes after the label has ended. The label decides when an approved rename lands,
 * so this checks each index once more, and removes one that fails.
 */
void pinfold_rehashed_finish(struct pinfold_rehashed *rehashed);

#endif
