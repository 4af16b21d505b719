// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/dotfiles.h"

#include <string.h>

#include "util/alloc.h"
#include "util/path.h"

static bool takes_in(const char *pattern, const char *home)
{
	const char *rest;
	char *start __free = pinfold_glob_split(pattern, &rest);

	return *pattern == '/' && pinfold_path_within(home, start) && *rest != '.' &&
	       !strstr(rest, "/.");
}

/* Exceptions hold for a whole rule, so the paths that don't take in @home get another. */
static void exclude(struct pinfold_rulebook *book, struct pinfold_rule *rule, const char *home)
{
	struct pinfold_strv wide __strv = {}, others __strv = {};
	char *hidden __free = pinfold_glob_join(home, ".*");

	pinfold_strv_for_each(pattern, &rule->paths)
		pinfold_strv_add(takes_in(pattern, home) ? &wide : &others, pattern);
	if (!wide.count || pinfold_strv_contains(&rule->except, hidden))
		return;
	if (others.count) {
		struct pinfold_rule *rest = pinfold_rulebook_add_copy(book, rule);

		pinfold_strv_clear(&rest->paths);
		pinfold_strv_add_all(&rest->paths, &others);
		pinfold_strv_clear(&rule->paths);
		pinfold_strv_add_all(&rule->paths, &wide);
	}
	pinfold_strv_add(&rule->except, hidden);
}

void pinfold_dotfiles_exclude(struct pinfold_rulebook *book, const struct pinfold_facts *facts)
{
	for (size_t i = 0; i < book->count; i++)
		if (pinfold_rule_rights(book->rules[i]) & PINFOLD_RIGHT_READ)
			pinfold_strv_for_each(home, &facts->values[PINFOLD_FACT_HOME])
				exclude(book, book->rules[i], home);
}
