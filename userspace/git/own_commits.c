// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/own_commits.h"

#include <limits.h>

#include "util/alloc.h"

struct pinfold_unread_commit {
	char id[PINFOLD_GIT_ID_SIZE];
	long long rank; /* the time of the commit that led to it; a ref's is above any time */
};

static void reach(struct pinfold_own_commits *own, const char *id, long long rank)
{
	struct pinfold_unread_commit *commit;

	if (!id || strlen(id) >= PINFOLD_GIT_ID_SIZE || json_object_get(own->seen, id) ||
	    json_object_get(own->foreign, id))
		return;
	json_object_set_new_nocheck(own->seen, id, json_true());
	commit = pinfold_append(own->unread, own->unread_count);
	strcpy(commit->id, id);
	commit->rank = rank;
}

void pinfold_own_commits_init(struct pinfold_own_commits *own, struct pinfold_object_reader *reader,
			      json_t *tips, const json_t *foreign)
{
	long long rank = LLONG_MAX;
	const char *name;
	json_t *id;

	*own = (struct pinfold_own_commits){
		.reader = reader,
		.foreign = foreign,
		.seen = pinfold_must(json_object()),
		.left = json_object_size(tips) + PINFOLD_OWN_COMMITS_MAX,
	};
	reach(own, json_string_value(json_object_get(tips, "HEAD")), rank--);
	json_object_foreach(tips, name, id)
		reach(own, json_string_value(id), rank--);
}

void pinfold_own_commits_clear(struct pinfold_own_commits *own)
{
	json_decref(own->seen);
	free(own->unread);
	pinfold_strv_clear(&own->trees);
}

/* Returns false if there is nothing more to read. */
static bool read_next(struct pinfold_own_commits *own)
{
	struct pinfold_git_commit commit __commit = {};
	const struct pinfold_git_object *object;
	size_t best = 0;

	if (!own->unread_count || !own->left)
		return false;
	for (size_t i = 1; i < own->unread_count; i++)
		if (own->unread[i].rank > own->unread[best].rank)
			best = i;
	object = pinfold_object_read(own->reader, own->unread[best].id);
	if (!object && own->reader->failed)
		return false;
	own->unread[best] = own->unread[--own->unread_count];
	own->left--;
	if (object)
		pinfold_commit_parse(&commit, object);
	if (*commit.tree)
		pinfold_strv_add(&own->trees, commit.tree);
	pinfold_strv_for_each(parent, &commit.parents)
		reach(own, parent, *commit.tree ? commit.time : LLONG_MAX / 2);
	return true;
}

bool pinfold_own_commits_include(struct pinfold_own_commits *own, const char *id)
{
	while (!json_object_get(own->seen, id))
		if (!read_next(own))
			return false;
	return true;
}

static const char *tree_at(struct pinfold_own_commits *own, size_t index)
{
	while (index >= own->trees.count)
		if (!read_next(own))
			return NULL;
	return own->trees.items[index];
}

const char *pinfold_own_commits_head_tree(struct pinfold_own_commits *own)
{
	return tree_at(own, 0);
}

/* Follows @name from the tree @id, and leaves what it finds there. Returns its mode, 0, or -1. */
static int look_up(struct pinfold_own_commits *own, char id[PINFOLD_GIT_ID_SIZE], const char *name)
{
	const struct pinfold_git_object *tree = NULL;
	size_t length = strcspn(name, "/"), at = 0;
	struct pinfold_tree_entry entry;

	if (!json_object_get(own->foreign, id))
		tree = pinfold_object_read(own->reader, id);
	if (!tree)
		return -1;
	while (pinfold_tree_entry_next(tree, &at, &entry)) {
		if (strncmp(entry.name, name, length) || entry.name[length])
			continue;
		pinfold_tree_entry_id(&entry, id);
		if (!name[length])
			return entry.mode;
		return entry.mode == PINFOLD_GIT_MODE_TREE ? look_up(own, id, name + length + 1) :
							     0;
	}
	return 0;
}

bool pinfold_own_commits_have(struct pinfold_own_commits *own, const char *name, unsigned int mode,
			      const struct pinfold_strv *ids)
{
	char id[PINFOLD_GIT_ID_SIZE];
	const char *tree;

	for (size_t i = 0; (tree = tree_at(own, i)); i++)
		if (look_up(own, strcpy(id, tree), name) == (int)mode &&
		    (!ids || pinfold_strv_contains(ids, id)))
			return true;
	return false;
}

bool pinfold_own_commits_lack(struct pinfold_own_commits *own, const char *name)
{
	return pinfold_own_commits_have(own, name, 0, NULL);
}
