// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/objects.h"

#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define OBJECTS "/objects/"
#define LFS "/lfs"

char *pinfold_git_folder_of_object(int root, const char *path)
{
	for (const char *at = path; (at = strstr(at, OBJECTS)); at++) {
		char *folder __free = pinfold_strndup(path, at - path);
		char *head __free = NULL, *refs __free = NULL;
		struct stat status;

		if (pinfold_text_ends(folder, LFS))
			folder[strlen(folder) - strlen(LFS)] = '\0';
		head = pinfold_format("%s/HEAD", folder);
		refs = pinfold_format("%s/refs", folder);
		if (!pinfold_path_stat(root, head, &status) && pinfold_path_is_folder(root, refs))
			return pinfold_take(folder);
	}
	return NULL;
}

bool pinfold_git_is_among_objects(const char *rest)
{
	return pinfold_path_within(rest, "/objects") || pinfold_path_within(rest, LFS);
}
