// SPDX-License-Identifier: GPL-2.0-only
#include "policy/facts.h"

void pinfold_site_add(struct pinfold_site *site, enum pinfold_fact fact, const char *path)
{
	pinfold_strv_add_unique(&site->facts[fact], path);
}

const char *pinfold_site_get(const struct pinfold_site *site, enum pinfold_fact fact)
{
	return site->facts[fact].count ? site->facts[fact].items[0] : NULL;
}

void pinfold_site_release(struct pinfold_site *site)
{
	for (size_t i = 0; i < PINFOLD_FACTS; i++)
		pinfold_strv_clear(&site->facts[i]);
}
