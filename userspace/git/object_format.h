/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes commits, tags and trees apart. Their bytes may be a label's. */
#ifndef PINFOLD_GIT_OBJECT_FORMAT_H
#define PINFOLD_GIT_OBJECT_FORMAT_H

#include "git/object_reader.h"

#define PINFOLD_GIT_MODE_TREE 0040000
#define PINFOLD_GIT_MODE_SUBMODULE 0160000

/* A tag counts as a commit with no tree, whose parent is what it names. Starts out zeroed. */
struct pinfold_git_commit {
	char tree[PINFOLD_GIT_ID_SIZE];
	struct pinfold_strv parents;
	long long time;
};

/* Leaves @commit empty for any other kind of object. */
void pinfold_commit_parse(struct pinfold_git_commit *commit,
			  const struct pinfold_git_object *object);

static inline void pinfold_commit_clear(struct pinfold_git_commit *commit)
{
	pinfold_strv_clear(&commit->parents);
}

#define __commit __cleanup(pinfold_commit_clear)

struct pinfold_tree_entry {
	const char *name;
	unsigned int mode; /* as git would check it out: of a tree, a submodule, a link or a file */
	const unsigned char *hash;
	size_t hash_size;
};

/* Reads the entry of @tree at offset *@at, and steps past it. False at the end, or at a fault. */
bool pinfold_tree_entry_next(const struct pinfold_git_object *tree, size_t *at,
			     struct pinfold_tree_entry *entry);
void pinfold_tree_entry_id(const struct pinfold_tree_entry *entry, char id[PINFOLD_GIT_ID_SIZE]);

/* The mode under which git would store a file or link of this mode. */
unsigned int pinfold_git_mode(unsigned int mode);

#endif
