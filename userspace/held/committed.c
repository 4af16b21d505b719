// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/committed.h"

#include "git/repository.h"
#include "util/alloc.h"
#include "util/path.h"

#define MISSES_MAX 256 /* vain searches of the developer's commits; other content is then taken for new */
#define FINDINGS_MAX 1000
#define FOREIGN_BYTES_MAX (4 << 20) /* that one run adds */

struct scan {
	struct pinfold_known *known;
	const struct pinfold_rights_source *source;
	struct pinfold_held_findings *findings;
	json_t *restaged;
	json_t *named; /* keys for the content, and for the paths of each ref, that are dealt with */
	size_t misses;
	struct pinfold_held_repository *repository; /* or NULL */
	const char *top;
};

/* Returns whether the key was new. */
static bool name_once(struct scan *scan, const char *first, const char *second)
{
	char *key __free = pinfold_format("%s %s", first, second);

	return !json_object_get(scan->named, key) &&
	       !json_object_set_new_nocheck(scan->named, key, json_true());
}

/* The review of a file that waits covers the same content in a commit, in any worktree. */
static void name_waiting(struct scan *scan, const struct pinfold_held_record *record)
{
	struct pinfold_strv ids __strv = {};

	pinfold_held_file_ids(&record->held, &ids);
	if (!record->held.mode)
		pinfold_strv_add(&ids, "none");
	pinfold_strv_for_each(id, &ids)
		name_once(scan, id, basename(record->path));
}

static bool is_own(struct scan *scan, const struct pinfold_git_entry *entry, const char *path)
{
	struct pinfold_held_repository *repository = scan->repository;
	struct pinfold_held_file now __held_file = {};
	struct pinfold_strv ids __strv = {};
	bool found;

	if (!pinfold_held_file_load(&now, scan->known->tree, path, &(struct pinfold_error){}))
		pinfold_known_add(scan->known, path, &now);
	if (!entry->id)
		return !now.mode;
	pinfold_strv_add(&ids, entry->id);
	if (pinfold_known_had(scan->known, path, entry->mode, entry->id))
		return true;
	if (!repository || pinfold_foreign_has(&repository->foreign, entry->id, entry->name) ||
	    scan->misses == MISSES_MAX)
		return false;
	found = pinfold_own_commits_have(&repository->own, entry->name, entry->mode, &ids);
	scan->misses += !found;
	return found;
}

static void add_finding(struct scan *scan, const struct pinfold_git_entry *entry, const char *path)
{
	struct pinfold_held_record record = { PINFOLD_HELD_COMMITTED, PINFOLD_HELD_WAITING,
					      .ready = true };
	const struct pinfold_git_object *blob = NULL;
	struct pinfold_permit permit __permit = {};

	if (scan->findings->committed.count == FINDINGS_MAX) {
		scan->findings->incomplete = true;
		return;
	}
	if (entry->id && scan->repository)
		blob = pinfold_object_read(&scan->repository->reader, entry->id);
	if (entry->id)
		record.held = pinfold_held_file_copy(&(struct pinfold_held_file){
			entry->mode, 0, blob ? blob->content : (struct pinfold_content){ "", 0 } });
	pinfold_permit_judge(&permit, scan->known->repositories->rules, path, entry->mode, NULL);
	if (permit.rule) {
		record.rule = pinfold_strdup(permit.rule->name);
		record.reason = pinfold_strdup(permit.rule->reason);
	}
	/* What can't be shown must not look like an empty file. */
	if (entry->id && !blob)
		record.writer = pinfold_format("an object that can't be read, %s", entry->id);
	record.path = pinfold_strdup(path);
	record.project = pinfold_strdup(scan->top);
	record.detail = entry->place ? pinfold_strdup(entry->place) : NULL;
	pinfold_held_records_take(&scan->findings->committed, &record);
}

/* Its marker then stays, in place of the list. */
static bool is_overfull(const struct pinfold_held_repository *repository)
{
	return repository->foreign.unsaved.length > FOREIGN_BYTES_MAX;
}

/* Of the changes that one ref brings to a path, only the newest is named. */
static void visit(void *data, const struct pinfold_git_entry *entry)
{
	struct scan *scan = data;
	char *path __free = pinfold_format("%s/%s", scan->top, entry->name);

	if (!pinfold_git_entry_is_protected(scan->source, path, entry->mode) ||
	    is_own(scan, entry, path))
		return;
	if (entry->id && scan->repository && !is_overfull(scan->repository))
		pinfold_foreign_add(&scan->repository->foreign, entry->id, entry->name);
	if (name_once(scan, entry->place ?: "", path) &&
	    name_once(scan, entry->id ?: "none", basename(path)))
		add_finding(scan, entry, path);
}

static void visit_staged(void *data, const char *top, const struct pinfold_git_entry *entry)
{
	struct scan *scan = data;
	struct pinfold_held_repositories *all = scan->known->repositories;
	struct pinfold_repository around __repository = {};
	char *path __free = pinfold_path_join(top, entry->name);

	json_object_set_new_nocheck(scan->restaged, path, json_true());
	pinfold_repository_find(&around, all->root, top);
	scan->repository = around.top ? pinfold_held_repositories_get(all, around.common_dir) :
					NULL;
	scan->top = top;
	visit(scan, entry);
}

/* All that a new repository has came from the label, but for what it cloned from the workspace. */
static void disown(struct scan *scan, json_t *tips, json_t *unread)
{
	struct pinfold_held_repository *main =
		pinfold_held_repositories_main(scan->known->repositories);
	const char *name;
	json_t *tip;

	json_object_foreach(tips, name, tip) {
		const char *id = json_string_value(tip);

		if (!main || json_object_size(main->foreign.set) ||
		    !json_object_get(main->own.seen, id))
			json_object_set_new_nocheck(unread, id, json_true());
	}
}

/* Returns whether everything that is new there has been dealt with. */
static bool scan_repository(struct scan *scan, struct pinfold_held_repository *repository)
{
	json_auto_t *tips = json_object(), *unread = json_object();
	const struct pinfold_new_commits commits = {
		&repository->own, repository->tips, repository->since, visit, scan, unread
	};
	const char *id;
	json_t *value;

	if (pinfold_git_list_tips(&repository->reader, tips))
		return false;
	scan->repository = repository;
	scan->top = repository->top;
	if (repository->top)
		pinfold_new_commits_scan(&commits, tips);
	else if (repository->made)
		disown(scan, tips, unread);
	scan->findings->incomplete |= repository->top && json_object_size(unread);
	if (repository->reader.failed || is_overfull(repository))
		return false;
	json_object_foreach(unread, id, value)
		pinfold_foreign_add(&repository->foreign, id, NULL);
	return !pinfold_foreign_save(&repository->foreign, &(struct pinfold_error){});
}

void pinfold_committed_find(struct pinfold_known *known, const struct pinfold_staged *staged,
			    struct pinfold_held_findings *findings, json_t *restaged)
{
	struct pinfold_held_repositories *all = known->repositories;
	json_auto_t *named = json_object();
	struct scan scan = { known, &staged->source, findings, restaged, .named = named };

	for (size_t i = 0; i < findings->waiting.count; i++)
		if (findings->waiting.items[i].kind == PINFOLD_HELD_FILE)
			name_waiting(&scan, &findings->waiting.items[i]);
	/* Adding a repository can drop deleted ones, so the list must be complete before the scans. */
	for (size_t i = 0; i < all->count; i++)
		if (all->items[i]->made && all->items[i]->marked) {
			pinfold_held_repositories_main(all);
			break;
		}
	for (size_t i = 0; i < all->count; i++) {
		struct pinfold_held_repository *repository = all->items[i];

		if (!repository->marked)
			continue;
		if (!pinfold_held_repository_locate(repository) ||
		    scan_repository(&scan, repository))
			pinfold_held_repositories_unmark(all, repository);
		else
			findings->incomplete |= repository->top && !access(repository->top, F_OK) &&
						pinfold_repository_is_at(all->root,
									 repository->git_dir);
		pinfold_object_reader_rest(&repository->reader);
	}
	pinfold_staged_visit(staged, visit_staged, &scan);
	findings->incomplete |= staged->overflowed;
	pinfold_held_repositories_rest(all);
}
