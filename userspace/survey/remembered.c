// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/remembered.h"

#include <inttypes.h>
#include <limits.h>

#include "survey/private_folders.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

void pinfold_remembered_list(const struct pinfold_remembered *set, struct pinfold_strv *paths)
{
	char *folder __free = pinfold_private_records(set->facts, set->root, set->name, false);
	struct pinfold_strv names __strv = {};

	pinfold_path_list(set->root, folder, SIZE_MAX, &names);
	pinfold_strv_for_each(name, &names) {
		char *member __free = pinfold_path_join(folder, name);
		char path[PATH_MAX] = "";

		if (readlink(member, path, sizeof(path) - 1) > 0 && path[0] == '/')
			pinfold_strv_add(paths, path);
	}
	pinfold_strv_sort(paths);
}

static char *member_for(const struct pinfold_remembered *set, const char *path, bool create)
{
	char *folder __free = pinfold_private_records(set->facts, set->root, set->name, create);

	return folder ? pinfold_format("%s/%016" PRIx64, folder,
				       pinfold_text_hash(path, strlen(path))) :
			NULL;
}

/* A label can choose two paths with one hash. The second is then refused, and the first stays. */
static bool holds(const char *member, const char *path)
{
	char text[PATH_MAX] = "";

	return readlink(member, text, sizeof(text) - 1) > 0 && !strcmp(text, path);
}

int pinfold_remembered_add(const struct pinfold_remembered *set, const char *path)
{
	char *member __free = member_for(set, path, true);

	return member && (!symlink(path, member) || holds(member, path)) ? 0 : -1;
}

void pinfold_remembered_remove(const struct pinfold_remembered *set, const char *path)
{
	char *member __free = member_for(set, path, false);

	if (holds(member, path))
		unlink(member);
}
