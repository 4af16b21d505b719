// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/database_sockets.h"

#include <fnmatch.h>
#include <stdio.h>

#include "util/alloc.h"

void pinfold_database_sockets_survey(struct pinfold_facts *facts)
{
	FILE *sockets = fopen("/proc/net/unix", "re");
	char *line __free = NULL;
	size_t size = 0;

	while (sockets && getline(&line, &size, sockets) > 0) {
		char *path = strstr(line, " /tmp/"), *lock __free = NULL;

		if (!path ||
		    fnmatch(" /tmp/@(.s.PGSQL.+([0-9])|mysql?(x).sock)\n", path, FNM_EXTMATCH))
			continue;
		*strchr(++path, '\n') = '\0';
		lock = pinfold_format("%s.lock", path);
		pinfold_facts_add(facts, PINFOLD_FACT_DATABASE_SOCKETS, path);
		pinfold_facts_add(facts, PINFOLD_FACT_DATABASE_SOCKETS, lock);
	}
	if (sockets)
		fclose(sockets);
}
