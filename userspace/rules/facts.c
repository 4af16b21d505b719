// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/facts.h"

#include "util/alloc.h"

void pinfold_facts_add(struct pinfold_facts *facts, enum pinfold_fact fact, const char *path)
{
	pinfold_strv_add_unique(&facts->values[fact], path);
}

const char *pinfold_facts_get(const struct pinfold_facts *facts, enum pinfold_fact fact)
{
	return facts->values[fact].count ? facts->values[fact].items[0] : NULL;
}

void pinfold_facts_release(struct pinfold_facts *facts)
{
	for (size_t i = 0; i < PINFOLD_FACTS; i++)
		pinfold_strv_clear(&facts->values[i]);
}

bool pinfold_facts_have_program(const struct pinfold_facts *facts, const char *name)
{
	pinfold_strv_for_each(folder, &facts->values[PINFOLD_FACT_PATH]) {
		char *path __free = pinfold_format("%s/%s", folder, name);

		if (!access(path, X_OK))
			return true;
	}
	return false;
}
