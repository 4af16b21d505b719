// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/wide_folders.h"

#include "survey/wide_folders.h"

#include <fnmatch.h>

#include "util/alloc.h"
#include "util/cleanup.h"
#include "util/path.h"

bool pinfold_folder_is_wide(const char *folder, const char *workspace)
{
	static const char *const patterns[] = {
		"~",	       "~/.cache",	 "~/.config",
		"~/.local",    "~/.local/share", "~/.local/state",
		"~/.var",      "~/Desktop",	 "~/Documents",
		"~/Downloads", "~/snap",	 "~/src",
		"~/code",      "~/projects",	 "~/work",
		"/*",	       "/home/*",	 "/home/*/.*",
		"/var/*",      "/media/*",	 "/run/user",
		"/run/user/*", "/run/media",	 "/run/media/*",
		"/usr/*",
	};

	if (workspace && pinfold_path_within(workspace, folder))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], folder, FNM_PATHNAME))
			return true;
	return false;
}

bool pinfold_folder_is_wide_here(const struct pinfold_facts *facts, const char *folder)
{
	const char *rest = pinfold_path_within(folder, pinfold_facts_get(facts, PINFOLD_FACT_HOME));
	char *shown __free = pinfold_format("%s%s", rest ? "~" : "", rest ?: folder);

	return pinfold_path_holds(folder, &facts->values[PINFOLD_FACT_HOME]) ||
	       pinfold_path_holds(folder, &facts->values[PINFOLD_FACT_WORKSPACE]) ||
	       pinfold_folder_is_wide(shown, NULL);
}
