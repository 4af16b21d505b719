// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/matches.h"

#include <glob.h>
#include <string.h>

#include "rules/glob.h"
#include "util/alloc.h"

char *pinfold_matches_find(const struct pinfold_facts *facts, const char *written,
			   struct pinfold_strv *names)
{
	const char *slash = memrchr(written, '/', strcspn(written, "*{"));
	char *start __free = slash ? pinfold_strndup(written, slash - written) : NULL;
	char *folder = start ? pinfold_facts_substitute(facts, start) : NULL;
	char *whole __free = folder ? pinfold_glob_join(folder, slash + 1) : NULL;
	glob_t found __cleanup(globfree) = {};

	if (whole)
		glob(whole, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		pinfold_strv_add(names, found.gl_pathv[i] + strlen(folder) + 1);
	return folder;
}
