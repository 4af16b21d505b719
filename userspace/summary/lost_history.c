// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/lost_history.h"

#include "git/commits.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define CALLS_MAX 50 /* to git, about single refs. Later refs are taken for rewritten */

/* What the run did in a git folder. */
enum {
	CHANGED_REFS = 1 << 0,
	REMOVED_OBJECTS = 1 << 1,
	PACKED_OBJECTS = 1 << 2,
};

struct search {
	struct pinfold_projects *projects;
	struct pinfold_review_items *lost;
	const char *folder;
	struct pinfold_refs *refs;
	json_t *dropped; /* see pinfold_commits_dropped() */
	json_t *identities; /* NULL until it is needed */
	size_t calls;
};

static void release_search(struct search *search)
{
	json_decref(search->dropped);
	json_decref(search->identities);
}

static void add_loss(const struct search *search, const char *what, const char *name,
		     const char *reason)
{
	pinfold_review_items_add(search->lost, PINFOLD_REVIEW_LOST, search->folder, reason)->ref =
		pinfold_format("%s%s", what, name);
}

static const char *string_at(const json_t *array, size_t index)
{
	return json_string_value(json_array_get(array, index));
}

/* The set of dropped commits that @tip reaches. */
static json_t *dropped_from(const struct search *search, const char *tip)
{
	json_t *found = pinfold_must(json_object());
	struct pinfold_strv queue __strv = {};

	pinfold_strv_add(&queue, tip);
	for (size_t i = 0; i < queue.count; i++) {
		json_t *commit = json_object_get(search->dropped, queue.items[i]);

		if (!commit || json_object_get(found, queue.items[i]))
			continue;
		json_object_set_nocheck(found, queue.items[i], commit);
		for (size_t parent = 1; parent < json_array_size(commit); parent++)
			pinfold_strv_add(&queue, string_at(commit, parent));
	}
	return found;
}

static json_t *files_of(struct search *search, json_t *commits)
{
	return search->calls++ < CALLS_MAX ? pinfold_commits_files(search->folder, commits) : NULL;
}

/* An amend, a squash or a rebase commits the same files again. A reset and new work doesn't. */
static bool was_rewritten(struct search *search, json_t *commits, const char *new_tip)
{
	json_auto_t *files = NULL;
	const char *name;
	json_t *value;

	if (!*new_tip || !pinfold_refs_made(search->refs, new_tip))
		return false;
	files = files_of(search, commits);
	json_object_foreach(files, name, value)
		if (pinfold_refs_committed(search->refs, name))
			return true;
	return !json_object_size(files);
}

static size_t count_uncopied(struct search *search, json_t *commits)
{
	const char *hash;
	size_t count = 0;
	json_t *commit;

	if (!search->identities)
		search->identities = pinfold_commits_identities(search->folder);
	json_object_foreach(commits, hash, commit)
		count += !json_object_get(search->identities, string_at(commit, 0));
	return count;
}

static void check_ref(struct search *search, const char *name, const char *tip)
{
	const char *new_tip = pinfold_json_string(search->refs->tips[PINFOLD_AT_END], name);
	json_auto_t *commits = dropped_from(search, tip);
	bool detached = !strcmp(name, "HEAD");
	char *reason __free = NULL, *head __free = NULL;
	size_t count;

	if (!json_object_size(commits))
		return;
	if (detached)
		head = pinfold_refs_head(search->refs, search->projects->account, PINFOLD_AT_END,
					 search->folder);
	if (was_rewritten(search, commits, head ?: new_tip))
		return;
	count = count_uncopied(search, commits);
	if (!count)
		return;
	reason = pinfold_format("%s, and no ref reaches %zu commit%s",
				*new_tip || detached ? "moved" : "deleted", count,
				count == 1 ? "" : "s");
	if (detached)
		add_loss(search, "detached ", name, reason);
	else
		add_loss(search, "branch ", name + strlen("refs/heads/"), reason);
}

static bool changed_in_work_tree(const struct search *search, const char *top, const char *name)
{
	const char *own = pinfold_facts_get(search->projects->facts, PINFOLD_FACT_REPOSITORY);
	const struct pinfold_account *account = search->projects->account;

	return (top && pinfold_state_change(account, top, name)) ||
	       (own && pinfold_state_change(account, own, name));
}

/* `git stash pop` drops a stash too, but only after it has changed each of the stash's files. */
static void check_stash(struct search *search, const char *name, const char *tip)
{
	json_t *stash = json_object_get(search->dropped, tip), *value;
	json_auto_t *parts = pinfold_must(json_object()), *files = NULL;
	char *top __free = NULL;
	const char *file;

	if (!stash)
		return;
	/* After the commit that it is based on, its parents hold the index and untracked files. */
	json_object_set_new_nocheck(parts, tip, json_true());
	for (size_t i = 2; i < json_array_size(stash); i++)
		json_object_set_new_nocheck(parts, string_at(stash, i), json_true());
	files = files_of(search, parts);
	top = pinfold_repository_work_tree(search->projects->account->tree.root, search->folder);
	json_object_foreach(files, file, value) {
		if (!changed_in_work_tree(search, top, file) &&
		    !pinfold_refs_committed(search->refs, file)) {
			add_loss(search, "", name, "dropped");
			return;
		}
	}
}

/* The branches, stashes and detached HEAD of the launch that have another value now, or none. */
static json_t *list_moved(const struct pinfold_refs *refs)
{
	json_t *moved = pinfold_must(json_object()), *tip;
	const char *name;

	json_object_foreach(refs->tips[PINFOLD_AT_LAUNCH], name, tip)
		if ((pinfold_text_starts(name, "refs/heads/") || !strcmp(name, "HEAD") ||
		     pinfold_text_starts(name, PINFOLD_REFS_STASH)) &&
		    !json_equal(tip, json_object_get(refs->tips[PINFOLD_AT_END], name)))
			json_object_set_nocheck(moved, name, tip);
	return moved;
}

/* A tool's clone may go with the tool's folder, and a folder that was moved is whole. */
static bool may_be_gone(const struct search *search)
{
	struct pinfold_account *account = search->projects->account;
	const struct pinfold_change *head = pinfold_state_change(account, search->folder, "HEAD");

	return (head && pinfold_state_moved_to(account, head)) ||
	       pinfold_projects_place(search->projects, search->folder).kind;
}

static void check_folder(struct search *search, int deeds)
{
	json_auto_t *moved = NULL;
	const char *name;
	bool suspect;
	json_t *tip;

	if (!pinfold_repository_is_at(search->projects->account->tree.root, search->folder)) {
		if (!may_be_gone(search))
			add_loss(search, "history", "", "the git folder is wrecked");
		return;
	}
	search->refs = pinfold_projects_refs(search->projects, search->folder);
	moved = list_moved(search->refs);
	if (json_object_size(moved) && !search->refs->unreadable)
		search->dropped = pinfold_commits_dropped(search->folder, moved,
							  search->refs->tips[PINFOLD_AT_END]);

	/* `git gc` removes objects too, but writes a pack first. That spares it the slow check. */
	suspect = !(deeds & PACKED_OBJECTS) || search->refs->unreadable ||
		  (json_object_size(moved) && !search->dropped);
	if (deeds & REMOVED_OBJECTS && suspect &&
	    pinfold_commits_are_damaged(search->folder, moved)) {
		add_loss(search, "history", "", "objects that it needs were destroyed");
		return;
	}
	json_object_foreach(moved, name, tip)
		if (pinfold_text_starts(name, PINFOLD_REFS_STASH))
			check_stash(search, name, json_string_value(tip));
		else
			check_ref(search, name, json_string_value(tip));
}

/* @name is the end of @change's path, from a slash on. It may be the path in a git folder. */
static int deed_of(const struct pinfold_change *change, const char *name)
{
	if (pinfold_text_starts(name, "/objects/")) {
		if (S_ISREG(change->kept.status.mode))
			return change->same_bytes ? 0 : REMOVED_OBJECTS;
		return pinfold_text_ends(name, ".pack") ? PACKED_OBJECTS : 0;
	}
	if (pinfold_text_starts(name, "/refs/heads/") || !strcmp(name, "/refs") ||
	    !strcmp(name, "/HEAD") || !strcmp(name, "/packed-refs") ||
	    !strcmp(name, "/logs/refs/stash"))
		return CHANGED_REFS;
	return 0;
}

static void note_deeds(json_t *folders, const struct pinfold_change *change)
{
	for (const char *name = change->path; (name = strchr(name + 1, '/'));) {
		size_t length = name - change->path;
		int deed = deed_of(change, name);

		if (!deed)
			continue;
		deed |= json_integer_value(json_object_getn(folders, change->path, length));
		json_object_setn_new_nocheck(folders, change->path, length, json_integer(deed));
	}
}

void pinfold_lost_history_find(struct pinfold_projects *projects, struct pinfold_review_items *lost)
{
	struct pinfold_account *account = projects->account;
	json_auto_t *folders = pinfold_must(json_object());
	const char *folder;
	json_t *deeds;

	for (size_t i = 0; i < account->count; i++)
		if (account->changes[i].differs && !account->changes[i].foreign &&
		    pinfold_projects_is_git_data(projects, account->changes[i].path))
			note_deeds(folders, &account->changes[i]);
	json_object_foreach(folders, folder, deeds) {
		struct search search __cleanup(release_search) = { .projects = projects,
								   .lost = lost,
								   .folder = folder };

		if (pinfold_state_mode(account, PINFOLD_AT_LAUNCH, folder, "HEAD") &&
		    pinfold_state_mode(account, PINFOLD_AT_LAUNCH, folder, "objects"))
			check_folder(&search, json_integer_value(deeds));
	}
}
