// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/closed.h"

#include "util/alloc.h"
#include "util/lookup.h"
#include "util/macros.h"
#include "util/path.h"

int pinfold_git_refuse_closed(int root, const char *path, struct pinfold_error *err)
{
	char *at __free = pinfold_path_resolve(root, path, NULL);
	struct stat status;
	mode_t needed;

	while (pinfold_path_stat(root, at, &status)) {
		char *child __free = NULL;

		if (errno != EACCES || !at[1])
			return 0;
		child = at;
		at = pinfold_path_parent(child);
	}
	needed = S_ISDIR(status.st_mode) ? 0500 : 0400;
	if (status.st_uid != geteuid() || (status.st_mode & needed) == needed)
		return 0;
	return pinfold_error_set(
		err,
		"can't read %s to see which of git's files to protect; open it with chmod u+rX",
		at);
}

int pinfold_git_refuse_closed_folder(int root, const char *folder, struct pinfold_error *err)
{
	static const char *const names[] = {
		".", "HEAD", "commondir", "gitdir", "config", "modules", "worktrees",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *path __free = pinfold_path_join(folder, names[i]);

		if (pinfold_git_refuse_closed(root, path, err))
			return -1;
	}
	return 0;
}
