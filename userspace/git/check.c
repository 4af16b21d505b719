// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/check.h"

void pinfold_git_change_clear(struct pinfold_git_change *change)
{
	pinfold_strv_clear(&change->old_addresses);
	pinfold_strv_clear(&change->new_addresses);
}

static int check_rule(const struct pinfold_rule *rule, struct pinfold_git_change *change,
		      struct pinfold_error *why)
{
	switch (rule->format) {
	case PINFOLD_GUARD_GIT_CONFIG:
		return pinfold_git_check_config(rule, change, why);
	case PINFOLD_GUARD_GIT_REBASE:
		return pinfold_git_check_rebase(&change->file, why);
	case PINFOLD_GUARD_GIT_STATE:
		return pinfold_git_check_state(change, why);
	case PINFOLD_GUARD_JSON:
		return 0;
	default:
		return pinfold_error_set(why, "its format has no checker");
	}
}

int pinfold_git_check(struct pinfold_git_change *change, struct pinfold_error *why)
{
	const struct pinfold_rulebook *book = change->file.book;

	for (size_t i = 0; i < book->count; i++) {
		const struct pinfold_rule *rule = book->rules[i];

		if (rule->kind == PINFOLD_RULE_GUARD &&
		    pinfold_rule_matches(rule, change->file.path) && check_rule(rule, change, why))
			return -1;
	}
	return 0;
}
