// SPDX-License-Identifier: GPL-2.0-only
#include "site/searched.h"

#include <string.h>

#include "policy/glob.h"
#include "site/lookup.h"
#include "util/alloc.h"

void pinfold_searched_add(struct pinfold_site *site, enum pinfold_fact fact, const char *entry)
{
	char *escaped __free = pinfold_glob_escape(entry);
	char *folder __free = pinfold_glob_join("/", escaped);
	bool top = !strcmp(folder, PINFOLD_GLOB_EVERYTHING);
	char *pattern __free = pinfold_format("%s%s", *entry == '/' ? "" : PINFOLD_GLOB_EVERYTHING,
					      top ? "/" : folder);

	pinfold_site_add(site, fact, pattern);
}

void pinfold_searched_add_libraries(struct pinfold_site *site, int root, const char *search_path)
{
	char *entries __free = pinfold_strdup(search_path);

	for (char *rest = *entries ? entries : NULL, *entry; (entry = strsep(&rest, ":;"));) {
		char *folder __free = *entry == '/' ? pinfold_path_settle(root, "/", entry) : NULL;

		pinfold_searched_add(site, PINFOLD_FACT_LIBRARY_PATH, folder ?: entry);
	}
}
