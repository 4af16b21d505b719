/* SPDX-License-Identifier: GPL-2.0-only */
/* The git repository around a folder. */
#ifndef PINFOLD_GIT_REPOSITORY_H
#define PINFOLD_GIT_REPOSITORY_H

#include <stdbool.h>

#include "util/cleanup.h"

/* Starts out zeroed. The paths hold no symbolic link. */
struct pinfold_repository {
	char *top; /* of the work tree; NULL if there is no repository */
	char *git_dir;
	char *common_dir; /* the same, but for a linked worktree */
	/*
	 * Whoever made the work tree wrote its pointer file, which could name any
	 * folder. This says that nothing at the far end vouches for it.
	 */
	bool unproven;
};

void pinfold_repository_find(struct pinfold_repository *repository, int root, const char *folder);
void pinfold_repository_clear(struct pinfold_repository *repository);

#define __repository __cleanup(pinfold_repository_clear)

/* Whether @folder is itself a git folder. */
bool pinfold_repository_is_at(int root, const char *folder);

/* The top of the work tree that @git_dir serves, or NULL. The caller frees it. */
char *pinfold_repository_work_tree(int root, const char *git_dir);

/* The bytes of an object's name in the git folder that is open as @git_dir, or 0 if unknown. */
size_t pinfold_repository_hash_size(int git_dir);

#endif
