// SPDX-License-Identifier: GPL-2.0-only
#include "git/hash_changes.h"

#include <fcntl.h>

#include "git/check.h"
#include "git/repository.h"
#include "util/file.h"
#include "util/lookup.h"
#include "util/text.h"

static bool is_sound(int git_dir, const char *name)
{
	struct pinfold_git_change change = {
		.file.path = "/",
		.file.root = -1, /* only the entries are checked, and no folder is looked up */
		.hash_size = pinfold_repository_hash_size(git_dir),
	};
	char *data __free = pinfold_file_read(git_dir, name, PINFOLD_GIT_INDEX_MAX,
					      &change.file.after.size);
	struct pinfold_error why;

	change.file.after.data = data;
	return data && change.hash_size && !pinfold_git_check_index(&change, &why);
}

static void remove_indexes(int git_dir, bool all)
{
	struct pinfold_strv names __strv = {};

	pinfold_path_list(git_dir, "/", SIZE_MAX, &names);
	pinfold_strv_for_each(name, &names)
		if ((!strcasecmp(name, "index") || strcasestr(name, "sharedindex.") == name) &&
		    (all || !is_sound(git_dir, name)))
			unlinkat(git_dir, name, 0);
}

static void forget_deleted(struct pinfold_hash_changes *changes)
{
	for (size_t i = changes->count; i--;) {
		struct stat status;

		if (!fstat(changes->git_dirs[i], &status) && !status.st_nlink) {
			close(changes->git_dirs[i]);
			changes->git_dirs[i] = changes->git_dirs[--changes->count];
		}
	}
}

int pinfold_hash_changes_add(struct pinfold_hash_changes *changes, int folder,
			     struct pinfold_error *why)
{
	int git_dir;

	forget_deleted(changes);
	if (changes->count == PINFOLD_HASH_CHANGES_MAX)
		return pinfold_error_set(why,
					 "a run can keep %d SHA-256 repositories outside $TMPDIR",
					 PINFOLD_HASH_CHANGES_MAX);
	git_dir = fcntl(folder, F_DUPFD_CLOEXEC, 0);
	if (git_dir < 0)
		return pinfold_error_errno(why, "the checker can't keep the git folder open");
	changes->git_dirs[changes->count++] = git_dir;
	remove_indexes(git_dir, true);
	return 0;
}

void pinfold_hash_changes_finish(struct pinfold_hash_changes *changes)
{
	while (changes->count) {
		int git_dir __close = changes->git_dirs[--changes->count];

		remove_indexes(git_dir, false);
	}
}
