// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/git_objects.h"

#include "git/objects.h"
#include "util/path.h"

/* Whether a file beneath @path has changed since the launch, and would stay as it is. */
static bool has_newer_file(struct pinfold_account *account, const enum pinfold_step *steps,
			   const char *path, bool is_top)
{
	const struct pinfold_change *change = pinfold_account_find(account, path);
	struct pinfold_version now __version = {};
	struct pinfold_strv entries __strv = {};

	if (pinfold_tree_look(&account->tree, path, &now))
		return true;
	if (!S_ISDIR(now.status.mode)) {
		if (!change)
			return now.status.mtime >= (int64_t)account->launched;
		return change->foreign || (change->differs && steps[change - account->changes] !=
								      PINFOLD_STEP_RESTORE);
	}
	if (pinfold_tree_list(&account->tree, path, &entries))
		return true;
	pinfold_strv_for_each(entry, &entries)
		if (!(is_top && pinfold_git_is_among_objects(strrchr(entry, '/'))) &&
		    has_newer_file(account, steps, entry, false))
			return true;
	return false;
}

static bool removes(const struct pinfold_account *account, const enum pinfold_step *steps, size_t i)
{
	return steps[i] == PINFOLD_STEP_RESTORE && !account->changes[i].kept.status.mode;
}

/* Whether undo would put back a file that was written outside while the label ran. */
static bool restores_newer_file(const struct pinfold_account *account, const char *folder)
{
	for (size_t i = 0; !account->redo && i < account->count; i++) {
		const struct pinfold_change *change = &account->changes[i];

		if (S_ISREG(change->kept.status.mode) &&
		    change->kept.status.mtime >= (int64_t)account->launched &&
		    pinfold_path_within(change->path, folder))
			return true;
	}
	return false;
}

static void spare_in(struct pinfold_account *account, enum pinfold_step *steps, const char *folder)
{
	const struct pinfold_change *top = pinfold_account_find(account, folder);
	bool goes = top && removes(account, steps, top - account->changes);

	/* Each path goes back to about the time asked for, so a ref may be newer than that. */
	if (!(account->since && !goes) && !restores_newer_file(account, folder) &&
	    !has_newer_file(account, steps, folder, true))
		return;
	for (size_t i = 0; i < account->count; i++) {
		const char *rest = pinfold_path_within(account->changes[i].path, folder);

		if (!rest || !removes(account, steps, i))
			continue;
		if (goes)
			steps[i] = PINFOLD_STEP_USED_OUTSIDE;
		else if (pinfold_git_is_among_objects(rest))
			steps[i] = PINFOLD_STEP_NONE;
	}
}

void pinfold_git_objects_spare(struct pinfold_account *account, enum pinfold_step *steps)
{
	struct pinfold_strv seen __strv = {};

	for (size_t i = 0; i < account->count; i++) {
		const char *path = account->changes[i].path;
		char *folder __free = NULL;
		bool is_seen = false;

		if (!removes(account, steps, i))
			continue;
		pinfold_strv_for_each(known, &seen)
			is_seen |= pinfold_path_within(path, known) &&
				   pinfold_git_is_among_objects(pinfold_path_within(path, known));
		folder = is_seen ? NULL : pinfold_git_folder_of_object(account->tree.root, path);
		if (folder && pinfold_strv_add_unique(&seen, folder))
			spare_in(account, steps, folder);
	}
}
