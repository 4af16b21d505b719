// SPDX-License-Identifier: GPL-2.0-only
#include "audit/subject.h"

#include "util/alloc.h"

bool pinfold_entry_peer(const struct pinfold_entry *entry, struct pinfold_host *host,
			uint16_t *port)
{
	const char *colon = strrchr(entry->target, ':');
	char *name __free = NULL;
	unsigned long number;
	char *end;

	if (!colon || strchr("/@", *entry->target) ||
	    !pinfold_op_has(entry->op, PINFOLD_TRAIT_CONNECTION))
		return false;
	number = strtoul(colon + 1, &end, 10);
	if (end == colon + 1 || *end || number > UINT16_MAX)
		return false;
	*port = number;
	name = pinfold_strndup(entry->target, colon - entry->target);
	return !pinfold_host_parse(host, name);
}

void pinfold_start_site(const json_t *start, struct pinfold_facts *facts)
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
