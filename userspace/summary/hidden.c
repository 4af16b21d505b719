// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/hidden.h"

#include <fnmatch.h>

#include "git/ignored.h"
#include "util/alloc.h"
#include "util/path.h"

#define UNFOLDED_MAX 3 /* changes in a folder of packages; more are taken for an install */
#define EXECUTABLE 0111

/* A change that is listed if git ignores it. */
struct suspect {
	const struct pinfold_change *change;
	size_t packages_length; /* of the path of its folder of packages, or 0 */
	bool is_program;
};

struct suspects {
	struct pinfold_project *project;
	bool has_excludes;
	struct suspect *all; /* sorted by path */
	size_t count;
};

struct search {
	struct pinfold_projects *projects;
	struct pinfold_account *account;
	const struct pinfold_rule **flags;
	struct pinfold_review_items *found;
	struct suspects *suspects;
	size_t count;
};

static void release_search(struct search *search)
{
	for (size_t i = 0; i < search->count; i++)
		free(search->suspects[i].all);
	free(search->suspects);
}

static struct suspects *suspects_of(struct search *search, struct pinfold_project *project)
{
	struct suspects *suspects;

	for (size_t i = search->count; i--;)
		if (search->suspects[i].project == project)
			return &search->suspects[i];
	suspects = pinfold_append(search->suspects, search->count);
	suspects->project = project;
	suspects->has_excludes = pinfold_ignored_has_excludes(&project->repository,
							      search->account->tree.root);
	return suspects;
}

static void tell(struct search *search, const struct pinfold_change *change, const char *what)
{
	char *reason __free = pinfold_format("%s: %s", change->kept.status.mode ? "changed" : "new",
					     what);

	pinfold_review_items_add(search->found, PINFOLD_REVIEW_HIDDEN, change->path, reason);
	search->flags[change - search->account->changes] = NULL;
}

static bool is_executable(const struct pinfold_change *change)
{
	struct stat status = { .st_mode = change->now.status.mode };

	if (S_ISLNK(status.st_mode) && stat(change->path, &status))
		return false;
	return S_ISREG(status.st_mode) && status.st_mode & EXECUTABLE;
}

static bool is_compiled(struct pinfold_account *account, const struct pinfold_change *change,
			enum pinfold_moment moment)
{
	int fd __close = -1;

	if (moment == PINFOLD_AT_LAUNCH && S_ISREG(change->kept.status.mode))
		fd = pinfold_account_open_kept(account, change);
	else if (moment == PINFOLD_AT_END && S_ISREG(change->now.status.mode))
		fd = pinfold_account_open_now(account, change);
	return pinfold_product_is_compiled(fd);
}

/* A build makes programs, and makes them again, but doesn't turn one kind into the other. */
static bool is_build_output(struct pinfold_account *account, const struct pinfold_change *change,
			    const struct pinfold_place *place, bool is_program)
{
	bool named = place->kind || pinfold_product_has_name(basename(change->path));
	bool compiled;

	if (!is_program || (named && !change->kept.status.mode))
		return named;
	compiled = is_compiled(account, change, PINFOLD_AT_END);
	if (change->kept.status.mode && compiled != is_compiled(account, change, PINFOLD_AT_LAUNCH))
		return false;
	return named || compiled;
}

static bool is_new_dotfile(const struct search *search, const struct pinfold_change *change,
			   const struct pinfold_place *place)
{
	const char *name = basename(change->path);
	char *folder __free = NULL;

	if (*name != '.' || change->kept.status.mode || !change->now.status.size || place->kind ||
	    search->flags[change - search->account->changes] ||
	    pinfold_product_is_inert_dotfile(name) || pinfold_product_has_name(name))
		return false;
	folder = pinfold_path_parent(change->path);
	return !strcmp(folder, search->account->workspace) ||
	       (place->project && !strcmp(folder, place->project->repository.top));
}

static void sort_out(struct search *search, const struct pinfold_change *change)
{
	struct pinfold_place place = pinfold_projects_place(search->projects, change->path);
	const struct pinfold_tracked_file *tracked = NULL;
	struct suspect suspect = { .change = change };
	struct suspects *suspects;

	if (pinfold_project_has_git(place.project))
		tracked = pinfold_tracked_find(pinfold_projects_index(search->projects,
								      place.project,
								      PINFOLD_AT_END),
					       pinfold_project_name(place.project, change->path));
	if (tracked) {
		if (tracked->unwatched)
			tell(search, change, "the index tells git status to skip it");
		return;
	}
	if (is_new_dotfile(search, change, &place)) {
		tell(search, change, "a dotfile, which tools may load");
		return;
	}
	if (!pinfold_project_has_git(place.project))
		return;

	suspects = suspects_of(search, place.project);
	suspect.is_program = is_executable(change);
	if (place.kind == PINFOLD_FOLDER_PACKAGES)
		suspect.packages_length = place.kind_length;
	else if (!(suspect.is_program || suspects->has_excludes) ||
		 is_build_output(search->account, change, &place, suspect.is_program))
		return;
	*pinfold_append(suspects->all, suspects->count) = suspect;
}

/* How many suspects from @first on make one line: an install, or else only that one. */
static size_t group_size(const struct suspects *suspects, size_t first)
{
	const struct suspect *all = suspects->all;
	size_t length = all[first].packages_length, count = 1;

	while (length && first + count < suspects->count &&
	       !strncmp(all[first].change->path, all[first + count].change->path, length + 1))
		count++;
	return count > UNFOLDED_MAX ? count : 1;
}

static void tell_one(struct search *search, const struct suspect *suspect,
		     enum pinfold_ignored ignored)
{
	if (ignored == PINFOLD_IGNORED_BY_EXCLUDE)
		tell(search, suspect->change, "info/exclude hides it from git");
	else if (suspect->is_program)
		tell(search, suspect->change, "a program that git ignores");
	else if (suspect->packages_length)
		tell(search, suspect->change, "part of a package that git ignores");
}

static void tell_install(struct search *search, const struct suspect *group, size_t count)
{
	char *folder __free = pinfold_strndup(group->change->path, group->packages_length + 1);
	char *reason __free = NULL;
	size_t added = 0;

	for (size_t i = 0; i < count; i++) {
		const struct pinfold_change *change = group[i].change;

		added += !change->kept.status.mode;
		/* No install replaces the interpreter. */
		if (change->kept.status.mode &&
		    !fnmatch("bin/python*", change->path + strlen(folder), FNM_PATHNAME))
			tell(search, change, "a program that git ignores");
	}
	reason = pinfold_format("packages that git ignores: %zu files new, %zu changed", added,
				count - added);
	pinfold_review_items_add(search->found, PINFOLD_REVIEW_HIDDEN, folder, reason);
}

/* Git is asked about one file of each install: the last, as the first may be its .gitignore. */
static void settle(struct search *search, const struct suspects *suspects)
{
	enum pinfold_ignored *ignored __free = NULL;
	struct pinfold_strv names __strv = {};

	for (size_t i = 0; i < suspects->count;) {
		i += group_size(suspects, i);
		pinfold_strv_add(&names, pinfold_project_name(suspects->project,
							      suspects->all[i - 1].change->path));
	}
	ignored = pinfold_ignored_ask(&suspects->project->repository, search->projects->facts,
				      search->account->tree.root, &names);
	for (size_t i = 0, group = 0, count; i < suspects->count; i += count, group++) {
		count = group_size(suspects, i);
		if (ignored[group] && count > 1)
			tell_install(search, &suspects->all[i], count);
		else if (ignored[group])
			tell_one(search, &suspects->all[i], ignored[group]);
	}
}

void pinfold_hidden_find(struct pinfold_projects *projects, const struct pinfold_rule **flags,
			 struct pinfold_review_items *found)
{
	struct search search __cleanup(release_search) = {
		.projects = projects,
		.account = projects->account,
		.flags = flags,
		.found = found,
	};

	for (size_t i = 0; i < search.account->count; i++) {
		const struct pinfold_change *change = &search.account->changes[i];
		mode_t mode = change->now.status.mode;

		if (change->differs && (S_ISREG(mode) || S_ISLNK(mode)) &&
		    !pinfold_projects_is_git_data(projects, change->path))
			sort_out(&search, change);
	}
	for (size_t i = 0; i < search.count; i++)
		settle(&search, &search.suspects[i]);
}
