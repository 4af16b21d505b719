// SPDX-License-Identifier: GPL-2.0-or-later
#include "guard/made.h"

#include <fcntl.h>

#include "util/alloc.h"

#define MADE_MAX 65536

/* When the map is full, its oldest entry is dropped, and that file then counts as the user's. */
static void remember(json_t **map, const char *key, json_t *value)
{
	if (!*map)
		*map = pinfold_must(json_object());
	if (json_object_size(*map) == MADE_MAX)
		json_object_del(*map, json_object_iter_key(json_object_iter(*map)));
	json_object_set_new_nocheck(*map, key, value);
}

/* Includes the mtime, because inode numbers are reused, and the user may edit the file in place. */
static json_t *version_of(const struct stat *status)
{
	return json_sprintf("%ju %jd.%ld", (uintmax_t)status->st_ino,
			    (intmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec);
}

bool pinfold_made_has_file(const struct pinfold_made *made,
			   const struct pinfold_folder_entry *entry)
{
	char *key __free = pinfold_folder_entry_key(entry);
	const json_t *versions = json_object_get(made->files, key);
	json_auto_t *version = version_of(&entry->status);

	return !entry->status.st_ino || json_equal(version, json_array_get(versions, 0)) ||
	       json_equal(version, json_array_get(versions, 1));
}

void pinfold_made_add_file(struct pinfold_made *made, const struct pinfold_folder_entry *entry,
			   const struct stat *one, const struct stat *other)
{
	char *key __free = pinfold_folder_entry_key(entry);

	remember(&made->files, key, json_pack("[oo]", version_of(one), version_of(other)));
}

static char *identity_of(int folder)
{
	struct statx status = {};

	if (statx(folder, "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status))
		return NULL;
	return pinfold_format("%u:%u %ju %jd.%u", status.stx_dev_major, status.stx_dev_minor,
			      (uintmax_t)status.stx_ino, (intmax_t)status.stx_btime.tv_sec,
			      status.stx_btime.tv_nsec);
}

bool pinfold_made_has_folder(const struct pinfold_made *made, int folder)
{
	char *identity __free = identity_of(folder);

	return identity && json_object_get(made->folders, identity);
}

void pinfold_made_add_folder(struct pinfold_made *made, int folder)
{
	char *identity __free = identity_of(folder);

	if (identity)
		remember(&made->folders, identity, json_true());
}

void pinfold_made_clear(struct pinfold_made *made)
{
	json_decref(made->files);
	json_decref(made->folders);
}
