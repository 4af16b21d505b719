/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The repositories whose hash function a run changed, as `git init --object-format` does.
 * An index is checked for the hash that its repository uses at the time. With another hash,
 * git would read the same bytes as other entries, so such a change removes the index.
 */
#ifndef PINFOLD_GIT_HASH_CHANGES_H
#define PINFOLD_GIT_HASH_CHANGES_H

#include <stddef.h>

#include "util/error.h"

#define PINFOLD_HASH_CHANGES_MAX 256

/* Starts out zeroed. */
struct pinfold_hash_changes {
	int git_dirs[PINFOLD_HASH_CHANGES_MAX];
	size_t count;
};

/* Removes the index in the git folder that is open as @folder. */
int pinfold_hash_changes_add(struct pinfold_hash_changes *changes, int folder,
			     struct pinfold_error *why);

/* Has the index there checked again at the end, and leaves it for now. */
int pinfold_hash_changes_watch(struct pinfold_hash_changes *changes, int folder,
			       struct pinfold_error *why);

/*
 * Call it after the label has ended. A label can delay an approved rename until after the
 * change of hash, so this checks each index once more, and removes one that fails.
 */
void pinfold_hash_changes_finish(struct pinfold_hash_changes *changes);

#endif
