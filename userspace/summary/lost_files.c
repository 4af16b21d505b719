// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/lost_files.h"

#include "git/ignored.h"
#include "summary/lost_edits.h"
#include "summary/survivors.h"
#include "util/alloc.h"
#include "util/path.h"

/* The changes in one project that need a question to git. */
struct doubts {
	struct pinfold_project *project;
	const struct pinfold_change **tracked;
	size_t tracked_count;
	const struct pinfold_change **work_unless_ignored;
	struct pinfold_strv names; /* of those */
};

struct search {
	struct pinfold_projects *projects;
	struct pinfold_account *account;
	struct pinfold_survivors survivors;
	const char **reasons; /* for each change of the account: how it was lost, or NULL */
	struct doubts *doubts;
	size_t doubt_count;
};

static void release_search(struct search *search)
{
	for (size_t i = 0; i < search->doubt_count; i++) {
		free(search->doubts[i].tracked);
		free(search->doubts[i].work_unless_ignored);
		pinfold_strv_clear(&search->doubts[i].names);
	}
	free(search->doubts);
	free(search->reasons);
	pinfold_survivors_clear(&search->survivors);
}

static struct doubts *doubts_of(struct search *search, struct pinfold_project *project)
{
	struct doubts *doubts;

	for (size_t i = search->doubt_count; i--;)
		if (search->doubts[i].project == project)
			return &search->doubts[i];
	doubts = pinfold_append(search->doubts, search->doubt_count);
	doubts->project = project;
	return doubts;
}

/* Whether the label made the bytes of the launch leave this path, and undo has them. */
static bool has_left(const struct pinfold_change *change)
{
	return change->differs && S_ISREG(change->kept.status.mode) && change->kept.status.size &&
	       !change->same_bytes && !change->foreign && !change->lost;
}

static bool is_made_by_tool(struct pinfold_account *account, const struct pinfold_change *change)
{
	int fd __close = pinfold_account_open_kept(account, change);

	return pinfold_product_is_compiled(fd) || pinfold_product_says_generated(fd);
}

static void check_untracked(struct search *search, struct pinfold_project *project,
			    const struct pinfold_change *change)
{
	if (pinfold_survives_in(search->account, change, change) ||
	    pinfold_survives_elsewhere(&search->survivors, change) ||
	    is_made_by_tool(search->account, change))
		return;
	if (pinfold_project_has_git(project) &&
	    pinfold_refs_committed(pinfold_projects_refs(search->projects,
							 project->repository.common_dir),
				   pinfold_project_name(project, change->path)))
		return;
	search->reasons[change - search->account->changes] = change->now.status.mode ?
								     "overwritten" :
								     "deleted";
}

/* Whether git tracks files in the tool's folder that @path lies in: it may be src/build. */
static bool shares_folder_with_source(const struct pinfold_tracked *index, const char *path,
				      const struct pinfold_place *place)
{
	char *folder __free = pinfold_strndup(path, place->kind_length + 1);

	return index->count && place->kind_length > strlen(place->project->repository.top) &&
	       pinfold_tracked_has_prefix(index, pinfold_project_name(place->project, folder));
}

static void sort_out(struct search *search, const struct pinfold_change *change)
{
	struct pinfold_place place = pinfold_projects_place(search->projects, change->path);
	const struct pinfold_tracked *index =
		pinfold_projects_index(search->projects, place.project, PINFOLD_AT_LAUNCH);
	const char *name = pinfold_project_has_git(place.project) ?
				   pinfold_project_name(place.project, change->path) :
				   NULL;
	struct doubts *doubts;
	size_t count;

	if (name && pinfold_tracked_find(index, name)) {
		doubts = doubts_of(search, place.project);
		*pinfold_append(doubts->tracked, doubts->tracked_count) = change;
		return;
	}
	if (pinfold_product_has_name(basename(change->path)) ||
	    (place.kind && !shares_folder_with_source(index, change->path, &place)))
		return;
	if (!name || !(place.kind || pinfold_product_may_be_source(basename(change->path)))) {
		check_untracked(search, place.project, change);
		return;
	}
	doubts = doubts_of(search, place.project);
	count = doubts->names.count;
	*pinfold_append(doubts->work_unless_ignored, count) = change;
	pinfold_strv_add(&doubts->names, name);
}

static void settle(struct search *search, struct doubts *doubts)
{
	enum pinfold_ignored *ignored __free =
		pinfold_ignored_ask(&doubts->project->repository, search->projects->facts,
				    search->account->tree.root, &doubts->names);
	size_t count = pinfold_lost_edits_select(search->projects, doubts->project, doubts->tracked,
						 doubts->tracked_count);

	for (size_t i = 0; i < doubts->names.count; i++)
		if (!ignored[i])
			check_untracked(search, doubts->project, doubts->work_unless_ignored[i]);
	for (size_t i = 0; i < count; i++) {
		const struct pinfold_change *change = doubts->tracked[i];

		if (!pinfold_survives_elsewhere(&search->survivors, change))
			search->reasons[change - search->account->changes] =
				S_ISREG(change->now.status.mode) ? "uncommitted edits reverted" :
								   "deleted";
	}
}

/* The outermost folder around @path that the run removed; or NULL. */
static const char *removed_folder(const struct pinfold_account *account, const char *path)
{
	char *folder __free = pinfold_strdup(path);
	const char *found = NULL;

	for (char *slash; (slash = strrchr(folder, '/')) != folder;) {
		const struct pinfold_change *change;

		*slash = '\0';
		change = pinfold_account_find(account, folder);
		if (!change || S_ISDIR(change->now.status.mode))
			break;
		found = change->path;
	}
	return found;
}

/* Adds the item for the change at @first, and returns the index of the next that needs one. */
static size_t add_item(const struct search *search, size_t first, struct pinfold_review_items *lost)
{
	const struct pinfold_account *account = search->account;
	const char *folder = removed_folder(account, account->changes[first].path);
	char *path __free = NULL, *reason __free = NULL;
	size_t next = first + 1, count = 1;

	while (folder && next < account->count &&
	       pinfold_path_within(account->changes[next].path, folder))
		count += !!search->reasons[next++];
	if (count > 1) {
		path = pinfold_format("%s/", folder);
		reason = pinfold_format("%zu files deleted", count);
	}
	pinfold_review_items_add(lost, PINFOLD_REVIEW_LOST, path ?: account->changes[first].path,
				 reason ?: search->reasons[first]);
	return next;
}

void pinfold_lost_files_find(struct pinfold_projects *projects, struct pinfold_review_items *lost)
{
	struct pinfold_account *account = projects->account;
	struct search search __cleanup(release_search) = {
		.projects = projects,
		.account = account,
		.survivors.account = account,
		.reasons = pinfold_alloc(account->count + 1, sizeof(*search.reasons)),
	};

	for (size_t i = 0; i < account->count; i++)
		if (has_left(&account->changes[i]) &&
		    !pinfold_projects_is_git_data(projects, account->changes[i].path))
			sort_out(&search, &account->changes[i]);
	for (size_t i = 0; i < search.doubt_count; i++)
		settle(&search, &search.doubts[i]);
	for (size_t i = 0; i < account->count;)
		i = search.reasons[i] ? add_item(&search, i, lost) : i + 1;
}
