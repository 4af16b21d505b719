// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/project.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

const char *pinfold_project_top(const struct pinfold_facts *facts)
{
	return pinfold_facts_get(facts, PINFOLD_FACT_REPOSITORY) ?:
		       pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
}

bool pinfold_project_holds(const struct pinfold_facts *facts, const char *path)
{
	const char *top = pinfold_project_top(facts);

	return top && pinfold_path_within(path, top) &&
	       !pinfold_path_holds(top, &facts->values[PINFOLD_FACT_HOME]);
}

char *pinfold_project_name(const struct pinfold_facts *facts)
{
	return pinfold_project_name_of(pinfold_facts_get(facts, PINFOLD_FACT_WORKTREES) ?:
					       pinfold_project_top(facts));
}

char *pinfold_project_name_of(const char *top)
{
	char *stem __free = pinfold_strndup(strrchr(top, '/') + 1, 32);

	/*
	 * Keep to safe characters, since build tools paste the cache's path into commands and
	 * URLs.
	 */
	for (char *at = stem; *at; at++)
		if (!isalnum((unsigned char)*at) && *at != '-')
			*at = '_';
	return pinfold_format("%s-%016" PRIx64, stem[0] ? stem : "root",
			      pinfold_text_hash(top, strlen(top)));
}

char *pinfold_project_file(const char *user_dir, const char *name, const char *ending)
{
	return pinfold_format("%s/projects/%s%s", user_dir, name, ending);
}

void pinfold_project_add_policies(const char *user_dir, const char *top,
				  struct pinfold_strv *sources)
{
	static const char *const endings[] = { PINFOLD_PROJECT_POLICY, PINFOLD_PROJECT_SAVED };
	char *name __free = top ? pinfold_project_name_of(top) : NULL;

	for (size_t i = 0; name && i < ARRAY_SIZE(endings); i++) {
		char *path __free = pinfold_project_file(user_dir, name, endings[i]);

		if (!access(path, F_OK))
			pinfold_strv_add_unique(sources, path);
	}
}
