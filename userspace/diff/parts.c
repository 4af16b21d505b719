// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/parts.h"

#include "git/repository.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define SHA256_SIZE 32
#define EXECUTE_BITS 0111

struct sorter {
	struct pinfold_account *account;
	const char *common_dir; /* the workspace's, or NULL */
};

const char *pinfold_change_verb(const struct pinfold_change *change)
{
	return !change->kept.status.mode ? "new" : change->now.status.mode ? "changed" : "deleted";
}

/* Whether @folder has a HEAD, or had one. */
static bool has_head(struct pinfold_account *account, const char *folder)
{
	char *path __free = pinfold_path_join(folder, "HEAD");
	struct stat status;

	return pinfold_account_find(account, path) ||
	       !pinfold_path_stat(account->tree.root, path, &status);
}

/* A bare repository in the workspace is part of the work, as a test's fixture is. */
static bool is_git_folder(const struct sorter *sorter, const char *folder)
{
	return pinfold_text_ends(folder, "/.git") ||
	       (sorter->common_dir && !strcmp(folder, sorter->common_dir)) ||
	       (pinfold_text_ends(folder, ".git") &&
		!pinfold_path_within(folder, sorter->account->workspace) &&
		has_head(sorter->account, folder));
}

/*
 * Returns the git folder that is or holds @folder, or NULL. Submodules and linked work trees have
 * theirs inside the main one.
 */
static char *find_git_folder(const struct sorter *sorter, const char *folder)
{
	/* Some people keep their linked work trees inside the git folder. */
	bool last = !folder[1] || !strcmp(folder, sorter->account->workspace);
	char *parent __free = last ? NULL : pinfold_path_parent(folder);
	char *outer __free = parent ? find_git_folder(sorter, parent) : NULL;
	const char *rest = outer ? folder + strlen(outer) : NULL;

	if (!outer)
		return is_git_folder(sorter, folder) ? pinfold_strdup(folder) : NULL;
	if ((pinfold_text_starts(rest, "/modules/") || pinfold_text_starts(rest, "/worktrees/")) &&
	    has_head(sorter->account, folder))
		return pinfold_strdup(folder);
	return pinfold_take(outer);
}

static bool holds_change(const struct pinfold_account *account, const struct pinfold_change *folder)
{
	size_t length = strlen(folder->path);

	for (const struct pinfold_change *next = folder + 1;
	     next < account->changes + account->count && !strncmp(next->path, folder->path, length);
	     next++)
		if (next->path[length] == '/' && next->differs)
			return true;
	return false;
}

/* Whether @change has more to it than a patch of it, and of what lies beneath it, would show. */
static bool exceeds_patch(const struct pinfold_account *account,
			  const struct pinfold_change *change)
{
	mode_t kept = change->kept.status.mode, now = change->now.status.mode;
	mode_t flipped = kept ^ now;

	if (!(flipped & S_IFMT))
		return flipped & ~(S_ISREG(now) && flipped & 0100 ? EXECUTE_BITS : 0);
	if (S_ISDIR(kept) || S_ISDIR(now))
		return !holds_change(account, change);
	return (kept && !S_ISREG(kept) && !S_ISLNK(kept)) ||
	       (now && !S_ISREG(now) && !S_ISLNK(now));
}

static void add(struct pinfold_change_list *list, const struct pinfold_change *change)
{
	*pinfold_append(list->items, list->count) = change;
}

static void place(struct pinfold_parts *parts, const struct pinfold_account *account,
		  const struct pinfold_change *change)
{
	bool shown = pinfold_comparison_can_show(change), exceeds = exceeds_patch(account, change);
	const char *name = pinfold_path_within(change->path, parts->top);

	if (shown)
		add(name && *name ? &parts->inside : &parts->outside, change);
	if (exceeds)
		add(&parts->unshown, change);
	if (change->foreign && (shown || exceeds))
		add(&parts->foreign, change);
}

static void find_top(struct pinfold_parts *parts, const struct pinfold_account *account,
		     struct pinfold_repository *repository)
{
	int git_dir __close = -1;

	pinfold_repository_find(repository, account->tree.root, account->workspace);
	parts->top = pinfold_strdup(repository->top ?: account->workspace);
	if (repository->top)
		git_dir = pinfold_path_open(account->tree.root, repository->common_dir,
					    O_PATH | O_DIRECTORY);
	parts->sha256 = git_dir >= 0 && pinfold_repository_hash_size(git_dir) == SHA256_SIZE;
}

void pinfold_parts_sort(struct pinfold_parts *parts, struct pinfold_account *account,
			const struct pinfold_strv *paths)
{
	struct pinfold_repository repository __repository = {};
	char *last __free = NULL, *git_folder __free = NULL;
	struct sorter sorter = { .account = account };

	find_top(parts, account, &repository);
	sorter.common_dir = repository.unproven ? NULL : repository.common_dir;
	for (size_t i = 0; i < account->count; i++) {
		const struct pinfold_change *change = &account->changes[i];
		char *folder __free = NULL;

		if (paths->count && !pinfold_path_among(change->path, paths))
			continue;
		parts->undone += change->undone && change->differs;
		if (!change->differs)
			continue;
		folder = S_ISDIR(change->now.status.mode ?: change->kept.status.mode) ?
				 pinfold_strdup(change->path) :
				 pinfold_path_parent(change->path);
		if (!last || strcmp(folder, last)) {
			free(git_folder);
			free(last);
			git_folder = find_git_folder(&sorter, folder);
			last = pinfold_take(folder);
		}
		if (git_folder)
			pinfold_strv_add_unique(&parts->git_folders, git_folder);
		else
			place(parts, account, change);
	}
}

void pinfold_parts_release(struct pinfold_parts *parts)
{
	free(parts->top);
	free(parts->inside.items);
	free(parts->outside.items);
	free(parts->unshown.items);
	free(parts->foreign.items);
	pinfold_strv_clear(&parts->git_folders);
}
