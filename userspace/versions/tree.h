/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reaches the folders of a run's paths. A label may have put links anywhere in them, so none is
 * followed. It may also have closed folders to their owner, so those are opened for the moment.
 */
#ifndef PINFOLD_VERSIONS_TREE_H
#define PINFOLD_VERSIONS_TREE_H

#include "util/strv.h"
#include "versions/version.h"

/* The permissions that a caller needs in a folder. */
#define PINFOLD_TREE_SEARCH 0100
#define PINFOLD_TREE_LIST   0500
#define PINFOLD_TREE_CHANGE 0300

struct pinfold_tree {
	int root;
	int workspace; /* or -1; see pinfold_tree_follow() */
	const char *workspace_path;

	/* The folder that was entered last. */
	char *path; /* NULL if there is none */
	int folder; /* -1 if it is missing */
	struct stat status; /* as it was then */
	mode_t granted; /* permissions that were added to it */
};

void pinfold_tree_init(struct pinfold_tree *tree);
void pinfold_tree_release(struct pinfold_tree *tree);

/* Makes paths beneath @workspace lead into that folder even if it is renamed. NULL ends that. */
void pinfold_tree_follow(struct pinfold_tree *tree, const char *workspace);

/*
 * Returns a descriptor of the folder that holds the absolute @path, and points @name at the
 * last component. It is valid until the next call. -1 with ENOENT if there is no such folder.
 */
int pinfold_tree_enter(struct pinfold_tree *tree, const char *path, mode_t need, const char **name);
/* Call it before the folder that was entered may have moved. */
void pinfold_tree_leave(struct pinfold_tree *tree);

/* Enters, and reads what @path holds. In a folder that is missing, it holds nothing. */
int pinfold_tree_look(struct pinfold_tree *tree, const char *path, struct pinfold_version *version);
/* Enters, and opens as pinfold_version_open() does. */
int pinfold_tree_open(struct pinfold_tree *tree, const char *path, uint64_t inode);
/* Adds the paths of the entries of the folder @path to @paths. */
int pinfold_tree_list(struct pinfold_tree *tree, const char *path, struct pinfold_strv *paths);

#endif
