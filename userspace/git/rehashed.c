// SPDX-License-Identifier: GPL-2.0-only
#include "git/rehashed.h"

#include <fcntl.h>

#include "util/lookup.h"
#include "git/repository.h"
#include "util/file.h"
#include "util/text.h"

static bool is_sound(int git_dir, const char *name)
{
	struct pinfold_change change = {
		.path = "/",
		.root = -1, /* only the entries are checked, and no folder is looked up */
		.hash_size = pinfold_repository_hash_size(git_dir),
	};
	char *data __free = pinfold_file_read(git_dir, name, PINFOLD_GUARD_INDEX_MAX,
					      &change.after.size);
	struct pinfold_error why;

	change.after.data = data;
	return data && change.hash_size && !pinfold_guard_check_index(&change, &why);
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

static void forget_deleted(struct pinfold_rehashed *rehashed)
{
	for (size_t i = rehashed->count; i--;) {
		struct stat status;

		if (!fstat(rehashed->git_dirs[i], &status) && !status.st_nlink) {
			close(rehashed->git_dirs[i]);
			rehashed->git_dirs[i] = rehashed->git_dirs[--rehashed->count];
		}
	}
}

int pinfold_rehashed_add(struct pinfold_rehashed *rehashed,
			 const struct pinfold_folder_entry *config, struct pinfold_error *why)
{
	int git_dir;

	forget_deleted(rehashed);
	if (rehashed->count == PINFOLD_REHASHED_MAX)
		return pinfold_error_set(why,
					 "a run can keep %d SHA-256 repositories outside $TMPDIR",
					 PINFOLD_REHASHED_MAX);
	git_dir = fcntl(config->folder, F_DUPFD_CLOEXEC, 0);
	if (git_dir < 0)
		return pinfold_error_errno(why, "the checker can't keep the git folder open");
	rehashed->git_dirs[rehashed->count++] = git_dir;
	remove_indexes(git_dir, true);
	return 0;
}

void pinfold_rehashed_finish(struct pinfold_rehashed *rehashed)
{
	while (rehashed->count) {
		int git_dir __close = rehashed->git_dirs[--rehashed->count];

		remove_indexes(git_dir, false);
	}
}
