// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/plan.h"

#include "util/alloc.h"
#include "util/path.h"
#include "versions/git_objects.h"

static bool is_asked_for(const struct pinfold_change *change, const struct pinfold_strv *paths)
{
	return !paths->count || pinfold_path_among(change->path, paths) ||
	       (S_ISDIR(change->kept.status.mode) && !S_ISDIR(change->now.status.mode) &&
		pinfold_path_holds(change->path, paths));
}

static enum pinfold_step first_step(const struct pinfold_change *change,
				    const struct pinfold_strv *paths)
{
	if (!change->differs || !is_asked_for(change, paths))
		return PINFOLD_STEP_NONE;
	if (change->foreign)
		return PINFOLD_STEP_FOREIGN;
	return change->lost ? PINFOLD_STEP_LOST : PINFOLD_STEP_RESTORE;
}

static bool will_be_empty(struct pinfold_account *account, const enum pinfold_step *steps,
			  const char *folder)
{
	struct pinfold_strv entries __strv = {};

	if (pinfold_tree_list(&account->tree, folder, &entries))
		return false;
	pinfold_strv_for_each(entry, &entries) {
		const struct pinfold_change *change = pinfold_account_find(account, entry);

		if (!change || change->kept.status.mode ||
		    steps[change - account->changes] != PINFOLD_STEP_RESTORE)
			return false;
	}
	return true;
}

static bool will_have_folder(struct pinfold_account *account, const enum pinfold_step *steps,
			     const char *path)
{
	char *parent __free = pinfold_path_parent(path);
	const struct pinfold_change *change = pinfold_account_find(account, parent);
	const char *name;

	if (change && steps[change - account->changes] == PINFOLD_STEP_RESTORE)
		return S_ISDIR(change->kept.status.mode);
	return pinfold_tree_enter(&account->tree, path, 0, &name) >= 0;
}

enum pinfold_step *pinfold_plan_make(struct pinfold_account *account,
				     const struct pinfold_strv *paths)
{
	enum pinfold_step *steps = pinfold_alloc(account->count + 1, sizeof(*steps));
	const struct pinfold_change *changes = account->changes;

	for (size_t i = 0; i < account->count; i++)
		steps[i] = first_step(&changes[i], paths);
	pinfold_git_objects_spare(account, steps);
	/* A folder sorts before what it holds, so this decides about its entries first. */
	for (size_t i = account->count; i--;)
		if (steps[i] == PINFOLD_STEP_RESTORE && S_ISDIR(changes[i].now.status.mode) &&
		    !S_ISDIR(changes[i].kept.status.mode) &&
		    !will_be_empty(account, steps, changes[i].path))
			steps[i] = PINFOLD_STEP_NOT_EMPTY;
	for (size_t i = 0; i < account->count; i++)
		if (steps[i] == PINFOLD_STEP_RESTORE && !changes[i].now.status.mode &&
		    !will_have_folder(account, steps, changes[i].path))
			steps[i] = PINFOLD_STEP_NO_FOLDER;
	pinfold_tree_leave(&account->tree);
	return steps;
}
