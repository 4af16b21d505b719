// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/notices.h"

#include "git/history.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define NAMED_MAX 3

/* Returns "A, B, C and 2 more". */
static char *name_some(const struct pinfold_strv *names)
{
	struct pinfold_buffer text = {};

	for (size_t i = 0; i < names->count && i < NAMED_MAX; i++)
		pinfold_buffer_printf(&text, "%s%s", i ? ", " : "", names->items[i]);
	if (names->count > NAMED_MAX)
		pinfold_buffer_printf(&text, " and %zu more", names->count - NAMED_MAX);
	return pinfold_buffer_take(&text);
}

static bool is_granted(const struct pinfold_rulebook *book, const char *path)
{
	return pinfold_rulebook_find(book, PINFOLD_RULE_READ, path) ||
	       pinfold_rulebook_find(book, PINFOLD_RULE_WRITE, path);
}

static void tell_of_tokens(const struct pinfold_setup *setup)
{
	const char *home = pinfold_facts_get(&setup->context.facts, PINFOLD_FACT_HOME);
	struct pinfold_strv closed __strv = {};
	char *names __free = NULL;

	pinfold_strv_for_each(file, &setup->context.facts.values[PINFOLD_FACT_STARTUP_TOKENS]) {
		const struct pinfold_rule *rule = pinfold_rulebook_find(&setup->generation.book,
									PINFOLD_RULE_DENY, file);
		const char *rest = pinfold_path_within(file, home);

		if (rule && !strcmp(rule->name, "base:startup-tokens") &&
		    is_granted(&setup->generation.book, file))
			pinfold_strv_take(&closed,
					  pinfold_format("%s%s", rest ? "~" : "", rest ?: file));
	}
	if (!closed.count)
		return;
	names = name_some(&closed);
	pinfold_warn(
		"closing %s for the run, because of a token or a password; keep those in a file of their own, and source that",
		names);
}

static void tell_of_history(const struct pinfold_setup *setup, bool thorough)
{
	struct pinfold_strv held __strv = {};
	char *names __free = NULL;

	pinfold_history_find_denied(&setup->context.facts, &setup->generation.book, thorough,
				    &held);
	if (!held.count)
		return;
	names = name_some(&held);
	pinfold_warn("deny can't hide what git's history holds, which `git show` can print: %s",
		     names);
}

static void tell_of_settings(const struct pinfold_setup *setup)
{
	const struct pinfold_facts *facts = &setup->context.facts;
	char *all __free = pinfold_strv_join(&setup->generation.left_behind, "; ");

	if (*(getenv("CLAUDE_CONFIG_DIR") ?: "") &&
	    pinfold_strv_contains(&setup->generation.policy.names, "claude") &&
	    strcmp(pinfold_facts_get(facts, PINFOLD_FACT_CLAUDE_HOME),
		   pinfold_facts_get(facts, PINFOLD_FACT_CLAUDE_JSON_DIR)))
		pinfold_warn("CLAUDE_CONFIG_DIR lies in the project, so ~/.claude is used instead");
	if (*all)
		pinfold_warn("not carried over from your agent's settings: %s", all);
}

void pinfold_notices_print(const struct pinfold_setup *setup, bool thorough)
{
	if (setup->generation.policy.mode == PINFOLD_MODE_MONITOR)
		return;
	tell_of_tokens(setup);
	tell_of_history(setup, thorough);
	tell_of_settings(setup);
}
