// SPDX-License-Identifier: GPL-2.0-only
#include "guard/check.h"

size_t pinfold_guard_limit(const struct pinfold_rule *rule)
{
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
	case PINFOLD_GUARD_JSON:
		return pinfold_guard_check_json(rule, change, why);
	default:
		return pinfold_error_set(why, "its format has no checker");
	}
}
