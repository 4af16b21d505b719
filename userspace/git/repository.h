/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The git repository around a folder. */
#ifndef PINFOLD_GIT_REPOSITORY_H
#define PINFOLD_GIT_REPOSITORY_H

#include <stdbool.h>

#include "util/cleanup.h"
#include "util/error.h"

/* Starts out zeroed. The paths hold no symbolic link. */
struct pinfold_repository {
	char *top; /* of the work tree; NULL if there is no repository */
	char *git_dir;
	char *common_dir; /* the same, but for a linked worktree */
	/*
	 * The work tree's .git file names a git folder that doesn't name this work tree
	 * in return. Whoever wrote that file could have pointed it at any folder.
	 */
	bool unproven;
};

void pinfold_repository_find(struct pinfold_repository *repository, int root, const char *folder);
void pinfold_repository_clear(struct pinfold_repository *repository);

#define __repository __cleanup(pinfold_repository_clear)

/* Fails if what @top/.git leads to is closed to the caller; see git/closed.h. */
int pinfold_repository_refuse_closed(int root, const char *top, struct pinfold_error *err);

enum pinfold_head {
	PINFOLD_HEAD_MISSING,
	PINFOLD_HEAD_UNREADABLE,
	PINFOLD_HEAD_INVALID, /* git doesn't take a folder with such a HEAD for a repository */
	PINFOLD_HEAD_VALID,
};

/* Git takes a folder for a repository if it has a valid HEAD and one of the other two parts. */
struct pinfold_repository_parts {
	enum pinfold_head head;
	bool objects_and_refs;
	bool commondir; /* git then looks for objects and refs in the folder that this file names */
};

/* @folder is a descriptor. A name that can't be looked up counts as present. */
struct pinfold_repository_parts pinfold_repository_examine(int folder);

/* Whether git might accept @text as a HEAD: it begins like a symbolic ref or an object's name. */
bool pinfold_repository_accepts_head(const char *text);

/* Whether @folder is a git folder with objects and refs of its own. */
bool pinfold_repository_is_at(int root, const char *folder);

/* Whether @folder, a resolved path, has a valid HEAD and no commondir, or can't be examined. */
bool pinfold_repository_may_be_at(int root, const char *folder);

/* The top of the work tree that @git_dir serves, or NULL. The caller frees it. */
char *pinfold_repository_work_tree(int root, const char *git_dir);

/* Whether the linked worktree whose git folder is @record is gone, so that git may prune that. */
bool pinfold_repository_lost_worktree(int root, const char *record);

/* The bytes of an object's name in the git folder that is open as @git_dir, or 0 if unknown. */
size_t pinfold_repository_hash_size(int git_dir);

#endif
