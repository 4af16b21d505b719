// SPDX-License-Identifier: GPL-2.0-or-later
#include "audit/start.h"

#include <string.h>
#include <uapi/pinfold.h>

void pinfold_start_facts(const json_t *start, struct pinfold_facts *facts)
{
	static const char *const keys[PINFOLD_FACTS] = {
		[PINFOLD_FACT_HOME] = "home",	  [PINFOLD_FACT_WORKSPACE] = "workspace",
		[PINFOLD_FACT_TMPDIR] = "tmpdir", [PINFOLD_FACT_CACHE] = "cache",
		[PINFOLD_FACT_STATE] = "state",
	};

	for (int fact = 0; fact < PINFOLD_FACTS; fact++) {
		const char *path = keys[fact] ?
					   json_string_value(json_object_get(start, keys[fact])) :
					   NULL;

		if (path && *path == '/' && strlen(path) < PINFOLD_PATH_MAX)
			pinfold_facts_add(facts, fact, path);
	}
}
