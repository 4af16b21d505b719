// SPDX-License-Identifier: GPL-2.0-only
#include "guard/check.h"

void pinfold_change_clear_results(struct pinfold_change *change)
{
	pinfold_strv_clear(&change->old_addresses);
	pinfold_strv_clear(&change->new_addresses);
}

size_t pinfold_guard_limit(const struct pinfold_rule *rule, const char *path)
{
	const struct pinfold_git_file *file = pinfold_git_file_find(rule, path);

	if (file)
		return file->limit;
	return rule->format == PINFOLD_GUARD_JSON ? PINFOLD_GUARD_JSON_MAX : PINFOLD_GUARD_GIT_MAX;
}

int pinfold_guard_check(const struct pinfold_rule *rule, struct pinfold_change *change,
			struct pinfold_error *why)
{
	switch (rule->format) {
	case PINFOLD_GUARD_GIT_CONFIG:
		return pinfold_guard_check_git(rule, change, why);
	case PINFOLD_GUARD_GIT_REBASE:
		return pinfold_guard_check_rebase(change, why);
	case PINFOLD_GUARD_GIT_STATE:
		return pinfold_guard_check_git_state(rule, change, why);
	case PINFOLD_GUARD_JSON:
		return pinfold_guard_check_json(rule, change, why);
	default:
		return pinfold_error_set(why, "its format has no checker");
	}
}

int pinfold_guard_check_all(struct pinfold_change *change, struct pinfold_error *why)
{
	for (size_t i = 0; i < change->book->count; i++) {
		const struct pinfold_rule *rule = change->book->rules[i];

		if (rule->kind == PINFOLD_RULE_GUARD && pinfold_rule_matches(rule, change->path) &&
		    pinfold_guard_check(rule, change, why))
			return -1;
	}
	return 0;
}
