// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/facts.h"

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
