// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/lost_edits.h"

#include <limits.h>

#include "util/alloc.h"
#include "versions/contents.h"

struct edit {
	const struct pinfold_change *change;
	const char *name;
	const char *hashes[PINFOLD_MOMENTS]; /* of the file; NULL if unknown, or if it is gone */
};

struct search {
	struct pinfold_projects *projects;
	struct pinfold_project *project;
	const struct pinfold_tracked *indexes[PINFOLD_MOMENTS];
	struct pinfold_tracked heads[PINFOLD_MOMENTS];
	struct edit *edits;
	size_t count;
	struct pinfold_strv hashed;
	json_t *arrivals; /* the hashes that the index has under new names; NULL until needed */
};

static void release_search(struct search *search)
{
	for (int moment = 0; moment < PINFOLD_MOMENTS; moment++)
		pinfold_tracked_clear(&search->heads[moment]);
	free(search->edits);
	pinfold_strv_clear(&search->hashed);
	json_decref(search->arrivals);
}

static bool has(const struct pinfold_tracked *tracked, const struct edit *edit,
		enum pinfold_moment moment)
{
	const struct pinfold_tracked_file *file = pinfold_tracked_find(tracked, edit->name);

	return file && edit->hashes[moment] && !strcmp(file->hash, edit->hashes[moment]);
}

/* As git does, believe the index if the size and time match. That also allows for filters. */
static const char *indexed_hash(const struct pinfold_tracked *index, const char *name,
				const struct pinfold_status *status)
{
	const struct pinfold_tracked_file *file = pinfold_tracked_find(index, name);

	return file && file->size == (uint32_t)status->size && file->mtime == status->mtime ?
		       file->hash :
		       NULL;
}

/* A new path from which git can read the file's bytes; or NULL. */
static char *path_to_hash(const char *store, const struct pinfold_change *change,
			  enum pinfold_moment moment)
{
	char *path __free = NULL;

	if (moment == PINFOLD_AT_END && S_ISREG(change->now.status.mode))
		path = pinfold_strdup(change->path);
	else if (moment == PINFOLD_AT_LAUNCH && change->holder)
		path = pinfold_strdup(change->holder->path);
	else if (moment == PINFOLD_AT_LAUNCH)
		path = pinfold_format("%s/%s", store,
				      pinfold_content_name(change->kept.status.content).text);
	return path && !access(path, R_OK) ? pinfold_take(path) : NULL;
}

static void hash_the_rest(struct search *search)
{
	const struct pinfold_account *account = search->projects->account;
	char *link __free = pinfold_format("/proc/self/fd/%d", account->run);
	const char ***slots __free = pinfold_alloc(search->count, PINFOLD_MOMENTS * sizeof(*slots));
	struct pinfold_strv paths __strv = {};
	char store[PATH_MAX] = "";

	if (readlink(link, store, sizeof(store) - 1) < 0)
		return;
	for (struct edit *edit = search->edits; edit < search->edits + search->count; edit++) {
		for (int moment = 0; moment < PINFOLD_MOMENTS; moment++) {
			char *path = edit->hashes[moment] ?
					     NULL :
					     path_to_hash(store, edit->change, moment);

			if (!path)
				continue;
			slots[paths.count] = &edit->hashes[moment];
			pinfold_strv_take(&paths, path);
		}
	}
	pinfold_tracked_hash_files(search->project->repository.common_dir, &paths, &search->hashed);
	for (size_t i = 0; i < paths.count && i < search->hashed.count; i++)
		*slots[i] = search->hashed.items[i];
}

/* Returns whether it is known what is left of the launch's HEAD. That may be nothing. */
static bool list_heads(struct search *search, struct pinfold_refs *refs)
{
	const struct pinfold_repository *repository = &search->project->repository;
	struct pinfold_account *account = search->projects->account;
	char *then __free = pinfold_refs_head(refs, account, PINFOLD_AT_LAUNCH,
					      repository->git_dir);
	char *now __free = pinfold_refs_head(refs, account, PINFOLD_AT_END, repository->git_dir);
	struct pinfold_strv names __strv = {};

	for (size_t i = 0; i < search->count; i++)
		pinfold_strv_add(&names, search->edits[i].name);
	if (now && (!then || strcmp(then, now)))
		pinfold_tracked_list_commit(&search->heads[PINFOLD_AT_END], repository->common_dir,
					    now, &names);
	if (!then || refs->unreadable)
		return false;
	return !pinfold_tracked_list_commit(&search->heads[PINFOLD_AT_LAUNCH],
					    repository->common_dir, then, &names) ||
	       errno == EINVAL;
}

static void add_edit(struct search *search, const struct pinfold_change *change)
{
	const char *name = pinfold_project_name(search->project, change->path);
	struct edit edit = { change, name, {} };

	edit.hashes[PINFOLD_AT_LAUNCH] = indexed_hash(search->indexes[PINFOLD_AT_LAUNCH], name,
						      &change->kept.status);
	edit.hashes[PINFOLD_AT_END] = indexed_hash(search->indexes[PINFOLD_AT_END], name,
						   &change->now.status);
	if (!has(search->indexes[PINFOLD_AT_END], &edit, PINFOLD_AT_LAUNCH))
		*pinfold_append(search->edits, search->count) = edit;
}

/* Whether git has the file as it was at the launch. */
static bool is_safe(const struct search *search, const struct edit *edit,
		    const struct pinfold_tracked *committed)
{
	return has(committed, edit, PINFOLD_AT_LAUNCH) ||
	       has(&search->heads[PINFOLD_AT_END], edit, PINFOLD_AT_LAUNCH) ||
	       has(search->indexes[PINFOLD_AT_END], edit, PINFOLD_AT_LAUNCH);
}

/* `git mv` moves the index's entry as it is, however the file is edited afterwards. */
static bool was_renamed(struct search *search, const struct edit *edit)
{
	const struct pinfold_tracked *then = search->indexes[PINFOLD_AT_LAUNCH];
	const struct pinfold_tracked *now = search->indexes[PINFOLD_AT_END];

	if (!search->arrivals) {
		search->arrivals = pinfold_must(json_object());
		for (size_t i = 0; i < now->count; i++)
			if (!pinfold_tracked_find(then, now->files[i].name))
				json_object_set_new_nocheck(search->arrivals, now->files[i].hash,
							    json_true());
	}
	return json_object_get(search->arrivals, pinfold_tracked_find(then, edit->name)->hash);
}

static bool is_gone_or_reverted(struct search *search, const struct edit *edit)
{
	if (!S_ISREG(edit->change->now.status.mode))
		return !was_renamed(search, edit);
	return has(search->indexes[PINFOLD_AT_LAUNCH], edit, PINFOLD_AT_END) ||
	       has(&search->heads[PINFOLD_AT_LAUNCH], edit, PINFOLD_AT_END) ||
	       has(&search->heads[PINFOLD_AT_END], edit, PINFOLD_AT_END);
}

size_t pinfold_lost_edits_select(struct pinfold_projects *projects, struct pinfold_project *project,
				 const struct pinfold_change **changes, size_t count)
{
	struct search search __cleanup(release_search) = { .projects = projects,
							   .project = project };
	/* Each git command that reverts a file writes the index. */
	bool may_revert = pinfold_state_change(projects->account, project->repository.git_dir,
					       "index");
	const struct pinfold_tracked *committed;
	struct pinfold_refs *refs;
	size_t unsure = 0, lost = 0;

	for (int moment = 0; moment < PINFOLD_MOMENTS; moment++)
		search.indexes[moment] = pinfold_projects_index(projects, project, moment);
	for (size_t i = 0; i < count; i++)
		if (may_revert || !S_ISREG(changes[i]->now.status.mode))
			add_edit(&search, changes[i]);
	if (!search.count)
		return 0;

	refs = pinfold_projects_refs(projects, project->repository.common_dir);
	committed = list_heads(&search, refs) ? &search.heads[PINFOLD_AT_LAUNCH] :
						search.indexes[PINFOLD_AT_LAUNCH];
	for (size_t i = 0; i < search.count; i++)
		if (!is_safe(&search, &search.edits[i], committed) &&
		    !pinfold_refs_committed(refs, search.edits[i].name))
			search.edits[unsure++] = search.edits[i];
	search.count = unsure;
	if (!search.count)
		return 0;

	hash_the_rest(&search);
	for (const struct edit *edit = search.edits; edit < search.edits + search.count; edit++)
		if (!is_safe(&search, edit, committed) && is_gone_or_reverted(&search, edit))
			changes[lost++] = edit->change;
	return lost;
}
