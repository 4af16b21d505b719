// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/new_commits.h"

#include "git/batch.h"
#include "git/commits.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/text.h"

#define ENTRIES_MAX (4 << 20)
#define WORKTREES_MAX 256

struct walk {
	const struct pinfold_new_commits *scan;
	const char *place;
	bool lists_removals;
	json_t *queued; /* the set of new commits */
	struct pinfold_strv queue;
	struct pinfold_buffer path;
	size_t entries;
};

static const struct pinfold_git_object *read_object(const struct walk *walk, const char *id)
{
	return id && *id ? pinfold_object_read(walk->scan->own->reader, id) : NULL;
}

static void leave_unread(const struct walk *walk, const char *id)
{
	json_object_set_new_nocheck(walk->scan->unread, id, json_true());
}

/* Maps each name in @tree, which may be NULL, to the offset of its entry. */
static json_t *index_entries(struct walk *walk, const struct pinfold_git_object *tree)
{
	json_t *offsets = pinfold_must(json_object());
	struct pinfold_tree_entry entry;

	for (size_t at = 0, start = 0; tree && pinfold_tree_entry_next(tree, &at, &entry);
	     start = at, walk->entries++)
		json_object_set_new_nocheck(offsets, entry.name, json_integer(start));
	return offsets;
}

static void compare_trees(struct walk *walk, const char *old_id, const char *id, int depth);

/* Either entry may be NULL. */
static void compare_entries(struct walk *walk, const struct pinfold_tree_entry *old,
			    const struct pinfold_tree_entry *new, int depth)
{
	const struct pinfold_tree_entry *shown = new ?: old;
	char old_id[PINFOLD_GIT_ID_SIZE] = "", id[PINFOLD_GIT_ID_SIZE] = "";
	size_t length = walk->path.length;

	if (old && new && old->mode == new->mode && !memcmp(old->hash, new->hash, new->hash_size))
		return;
	if (old && old->mode == PINFOLD_GIT_MODE_TREE)
		pinfold_tree_entry_id(old, old_id);
	if (new)
		pinfold_tree_entry_id(new, id);
	pinfold_buffer_printf(&walk->path, "%s%s", depth ? "/" : "", shown->name);
	if (shown->mode == PINFOLD_GIT_MODE_TREE)
		compare_trees(walk, old_id, id, depth + 1);
	else if (walk->path.length < PINFOLD_PATH_MAX)
		walk->scan->visit(walk->scan->data,
				  &(struct pinfold_git_entry){ walk->place,
							       pinfold_buffer_text(&walk->path),
							       shown->mode, new ? id : NULL });
	walk->path.length = length;
}

/* An empty name stands for an empty tree. */
static void compare_trees(struct walk *walk, const char *old_id, const char *id, int depth)
{
	bool within_limits = walk->path.length < PINFOLD_PATH_MAX && walk->entries < ENTRIES_MAX;
	const struct pinfold_git_object *tree = within_limits ? read_object(walk, id) : NULL;
	const struct pinfold_git_object *old = within_limits ? read_object(walk, old_id) : NULL;
	json_auto_t *offsets = index_entries(walk, old);
	struct pinfold_tree_entry entry, before;
	const char *name;
	json_t *offset;

	if (*id && !tree) {
		leave_unread(walk, id);
		return;
	}
	for (size_t at = 0; tree && pinfold_tree_entry_next(tree, &at, &entry); walk->entries++) {
		offset = json_object_get(offsets, entry.name);
		if (offset)
			pinfold_tree_entry_next(old, &(size_t){ json_integer_value(offset) },
						&before);
		compare_entries(walk, offset ? &before : NULL, &entry, depth);
		json_object_del(offsets, entry.name);
	}
	json_object_foreach(offsets, name, offset)
		if (walk->lists_removals &&
		    pinfold_tree_entry_next(old, &(size_t){ json_integer_value(offset) }, &before))
			compare_entries(walk, &before, NULL, depth);
}

/* Returns the commit @id if it is the developer's or will be gone through. Otherwise NULL. */
static const struct pinfold_git_object *enqueue(struct walk *walk, const char *id)
{
	const struct pinfold_new_commits *scan = walk->scan;
	struct pinfold_git_commit commit __commit = {};
	const struct pinfold_git_object *object;

	if (json_object_get(walk->queued, id) || json_object_get(scan->own->seen, id))
		return read_object(walk, id);
	if (json_object_get(scan->own->foreign, id))
		return NULL;
	object = json_object_size(walk->queued) < PINFOLD_NEW_COMMITS_MAX ? read_object(walk, id) :
									    NULL;
	if (!object) {
		leave_unread(walk, id);
		return NULL;
	}
	pinfold_commit_parse(&commit, object);
	if (commit.time >= scan->since || !pinfold_own_commits_include(scan->own, id)) {
		json_object_set_new_nocheck(walk->queued, id, json_true());
		pinfold_strv_add(&walk->queue, id);
	}
	return object;
}

/* What it shares with its first parent is covered there. With no such parent, HEAD serves. */
static void scan_commit(struct walk *walk, const char *id)
{
	struct pinfold_git_commit commit __commit = {}, parent __commit = {};

	pinfold_commit_parse(&commit, read_object(walk, id));
	for (size_t i = 0; i < commit.parents.count; i++) {
		const struct pinfold_git_object *object = enqueue(walk, commit.parents.items[i]);

		if (object && !i)
			pinfold_commit_parse(&parent, object);
	}
	walk->lists_removals = *parent.tree;
	if (*commit.tree)
		compare_trees(walk,
			      *parent.tree ? parent.tree :
					     pinfold_own_commits_head_tree(walk->scan->own),
			      commit.tree, 0);
}

/* Branches and HEADs are what the developer checks out next, even if they name no new commit. */
static void scan_tip(struct walk *walk, const char *id)
{
	const char *was = json_string_value(json_object_get(walk->scan->earlier, walk->place));
	struct pinfold_git_commit commit __commit = {}, earlier __commit = {};
	const struct pinfold_git_object *object;

	if ((was && !strcmp(was, id)) || (!was && pinfold_text_starts(walk->place, "refs/") &&
					  !pinfold_text_starts(walk->place, "refs/heads/")))
		return;
	object = read_object(walk, id);
	if (object)
		pinfold_commit_parse(&commit, object);
	object = read_object(walk, was);
	if (object)
		pinfold_commit_parse(&earlier, object);
	if (*commit.tree)
		compare_trees(walk,
			      *earlier.tree ? earlier.tree :
					      pinfold_own_commits_head_tree(walk->scan->own),
			      commit.tree, 0);
}

void pinfold_new_commits_scan(const struct pinfold_new_commits *scan, json_t *tips)
{
	json_auto_t *queued = json_object();
	struct walk walk = { .scan = scan, .queued = queued };
	size_t done = 0;
	json_t *id;

	json_object_foreach(tips, walk.place, id)
		scan_tip(&walk, json_string_value(id));
	json_object_foreach(tips, walk.place, id) {
		if (!json_object_get(scan->own->seen, json_string_value(id)))
			enqueue(&walk, json_string_value(id));
		while (done < walk.queue.count)
			scan_commit(&walk, walk.queue.items[done++]);
	}
	pinfold_strv_clear(&walk.queue);
	pinfold_buffer_clear(&walk.path);
}

static void add_tip(struct pinfold_object_reader *reader, json_t *tips, const char *name)
{
	const struct pinfold_git_object *object = pinfold_object_read(reader, name);

	if (object)
		json_object_set_new_nocheck(tips, name, json_string(object->id));
}

/* Git dies when it is asked for a stash beyond the last, so those are listed from the log. */
static void add_stashes(const char *git_dir, json_t *tips)
{
	static const char *const args[] = {
		"rev-list", "--walk-reflogs", "--max-count=256", "refs/stash", "--", NULL
	};
	struct pinfold_buffer answers __buffer = {};
	size_t at = 0;
	char *id;

	if (!json_object_get(tips, "refs/stash") ||
	    pinfold_git_batch(git_dir, args, NULL, &answers))
		return;
	for (int number = 0; (id = pinfold_git_batch_next(&answers, &at, '\n')); number++) {
		char *name __free = pinfold_format("refs/stash@{%d}", number);

		json_object_set_new_nocheck(tips, name, json_string_nocheck(id));
	}
}

int pinfold_git_list_tips(struct pinfold_object_reader *reader, json_t *tips)
{
	int git_dir __close = open(reader->git_dir, O_PATH | O_CLOEXEC);
	struct pinfold_strv worktrees __strv = {};

	if (pinfold_commits_list_refs(reader->git_dir, tips))
		return -1;
	add_stashes(reader->git_dir, tips);
	add_tip(reader, tips, "HEAD");
	pinfold_path_list(git_dir, "/worktrees", WORKTREES_MAX, &worktrees);
	pinfold_strv_for_each(worktree, &worktrees) {
		char *name __free = pinfold_format("worktrees/%s/HEAD", worktree);

		if (pinfold_text_consists_of(worktree, PINFOLD_ALNUM "-_.+"))
			add_tip(reader, tips, name);
	}
	return reader->failed ? -1 : 0;
}
