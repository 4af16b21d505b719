// SPDX-License-Identifier: GPL-2.0-only
#include "guard/made.h"

#include <fcntl.h>

#include "util/alloc.h"

#define MADE_MAX 65536

/* Forgets the oldest, which then counts as the user's. */
static void remember(json_t **map, const char *key, json_t *value)
{
	if (!*map)
		*map = pinfold_must(json_object());
	if (json_object_size(*map) == MADE_MAX)
		json_object_del(*map, json_object_iter_key(json_object_iter(*map)));
	json_object_set_new_nocheck(*map, key, value);
}

/* Inode numbers are used again, and whatever the user saves is no longer the label's. */
static json_t *version_of(const struct stat *status)
{
	return json_sprintf("%ju %jd.%ld", (uintmax_t)status->st_ino,
			    (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

bool pinfold_made_has_file(const struct pinfold_made *made,
			   const struct pinfold_folder_entry *entry)
{
	char *place __free = pinfold_folder_entry_place(entry);
	const json_t *versions = json_object_get(made->files, place);
	json_auto_t *version = version_of(&entry->status);

	return !entry->status.st_ino || json_equal(version, json_array_get(versions, 0)) ||
	       json_equal(version, json_array_get(versions, 1));
}

void pinfold_made_add_file(struct pinfold_made *made, const struct pinfold_folder_entry *entry,
			   const struct stat *one, const struct stat *other)
{
	char *place __free = pinfold_folder_entry_place(entry);

	remember(&made->files, place, json_pack("[oo]", version_of(one), version_of(other)));
}

static char *identity_of(int folder, const char *path)
{
	struct statx status = {};

	if (statx(folder, path, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &status))
		return NULL;
	return pinfold_format("%u:%u %ju %jd.%u", status.stx_dev_major, status.stx_dev_minor,
			      (uintmax_t)status.stx_ino, (intmax_t)status.stx_btime.tv_sec,
			      status.stx_btime.tv_nsec);
}

bool pinfold_made_has_repository(const struct pinfold_made *made, int folder, const char *path)
{
	char *identity __free = identity_of(folder, path);
	char *head __free = pinfold_format("%s/HEAD", path);
	struct stat status;

	if (fstatat(folder, head, &status, AT_SYMLINK_NOFOLLOW))
		return errno == ENOENT;
	return identity && json_object_get(made->repositories, identity);
}

void pinfold_made_add_repository(struct pinfold_made *made, int git_dir)
{
	char *identity __free = identity_of(git_dir, ".");

	if (identity)
		remember(&made->repositories, identity, json_true());
}

void pinfold_made_clear(struct pinfold_made *made)
{
	json_decref(made->files);
	json_decref(made->repositories);
}
