// SPDX-License-Identifier: GPL-2.0-or-later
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

static bool is_watched(const struct pinfold_hash_changes *changes, int folder)
{
	struct stat wanted, status;

	for (size_t i = 0; i < changes->count && !fstat(folder, &wanted); i++)
		if (!fstat(changes->git_dirs[i], &status) && status.st_ino == wanted.st_ino &&
		    status.st_dev == wanted.st_dev)
			return true;
	return false;
}

int pinfold_hash_changes_watch(struct pinfold_hash_changes *changes, int folder,
			       struct pinfold_error *why)
{
	int git_dir;

	forget_deleted(changes);
	if (is_watched(changes, folder))
		return 0;
	if (changes->count == PINFOLD_HASH_CHANGES_MAX)
		return pinfold_error_set(why, "a run can keep %d such repositories outside $TMPDIR",
					 PINFOLD_HASH_CHANGES_MAX);
	git_dir = fcntl(folder, F_DUPFD_CLOEXEC, 0);
	if (git_dir < 0)
		return pinfold_error_errno(why, "the checker can't keep the git folder open");
	changes->git_dirs[changes->count++] = git_dir;
	return 0;
}

int pinfold_hash_changes_add(struct pinfold_hash_changes *changes, int folder,
			     struct pinfold_error *why)
{
	if (pinfold_hash_changes_watch(changes, folder, why))
		return -1;
	remove_indexes(folder, true);
	return 0;
}

void pinfold_hash_changes_finish(struct pinfold_hash_changes *changes)
{
	while (changes->count) {
		int git_dir __close = changes->git_dirs[--changes->count];

		remove_indexes(git_dir, false);
	}
}
