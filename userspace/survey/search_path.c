// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/search_path.h"

#include <string.h>

#include "rules/glob.h"
#include "util/lookup.h"
#include "util/alloc.h"

void pinfold_search_path_add(struct pinfold_facts *facts, enum pinfold_fact fact, const char *entry)
{
	char *escaped __free = pinfold_glob_escape(entry);
	char *folder __free = pinfold_glob_join("/", escaped);
	bool top = !strcmp(folder, PINFOLD_GLOB_EVERYTHING);
	char *pattern __free = pinfold_format("%s%s", *entry == '/' ? "" : PINFOLD_GLOB_EVERYTHING,
					      top ? "/" : folder);

	pinfold_facts_add(facts, fact, pattern);
}

void pinfold_search_path_add_libraries(struct pinfold_facts *facts, int root,
				       const char *search_path)
{
	char *entries __free = pinfold_strdup(search_path);

	for (char *rest = *entries ? entries : NULL, *entry; (entry = strsep(&rest, ":;"));) {
		char *folder __free = *entry == '/' ? pinfold_path_settle(root, "/", entry) : NULL;

		pinfold_search_path_add(facts, PINFOLD_FACT_LIBRARY_PATH, folder ?: entry);
	}
}
