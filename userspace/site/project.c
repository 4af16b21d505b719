// SPDX-License-Identifier: GPL-2.0-only
#include "site/project.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "site/path.h"
#include "util/alloc.h"

static const char *find_top(const struct pinfold_site *site)
{
	return pinfold_site_get(site, PINFOLD_FACT_REPOSITORY) ?:
		       pinfold_site_get(site, PINFOLD_FACT_WORKSPACE);
}

bool pinfold_project_holds(const struct pinfold_site *site, const char *path)
{
	const char *top = find_top(site);

	return top && pinfold_path_within(path, top) &&
	       !pinfold_path_holds(top, &site->facts[PINFOLD_FACT_HOME]);
}

/* FNV-1a. */
static uint64_t hash(const char *text)
{
	uint64_t sum = 0xcbf29ce484222325;

	for (; *text; text++)
		sum = (sum ^ (unsigned char)*text) * 0x100000001b3;
	return sum;
}

char *pinfold_project_name(const struct pinfold_site *site)
{
	const char *project = find_top(site);
	char *stem __free = pinfold_strndup(strrchr(project, '/') + 1, 32);

	/* Build tools paste the cache's path into commands and URLs. */
	for (char *at = stem; *at; at++)
		if (!isalnum((unsigned char)*at) && *at != '-')
			*at = '_';
	return pinfold_format("%s-%016" PRIx64, stem[0] ? stem : "root", hash(project));
}
