// SPDX-License-Identifier: GPL-2.0-or-later
#include "held/permit.h"

#include "compiler/predict.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"
#include "versions/version.h"

bool pinfold_held_is_new(const struct pinfold_held_rules *rules, const char *path)
{
	int root __close = open("/", O_PATH | O_CLOEXEC);
	struct pinfold_version now __version = {};

	return !pinfold_version_look(&now, root, path) && now.status.born >= rules->launched;
}

static bool is_project_top(const struct pinfold_held_rules *rules, const char *folder)
{
	const struct pinfold_strv *facts = rules->facts->values;

	if (pinfold_path_holds(folder, &facts[PINFOLD_FACT_HOME]))
		return false;
	return pinfold_strv_contains(&facts[PINFOLD_FACT_WORKSPACE], folder) ||
	       pinfold_strv_contains(&facts[PINFOLD_FACT_WORKTREES], folder) ||
	       (pinfold_text_ends(folder, ".git") && !pinfold_text_ends(folder, "/.git"));
}

/*
 * The nearest folder above @path that is no part of a protected name. Every folder above ~/.zshrc
 * is a part of that name, so the home's own files have none.
 */
static char *find_project(const struct pinfold_held_rules *rules, const char *path)
{
	char *folder __free = pinfold_path_parent(path);
	char *inside __free = pinfold_format("%s/", folder);
	unsigned int rights = pinfold_predict_rights(rules->dfa, folder) & PINFOLD_RIGHT_LEAD;

	rights |= pinfold_predict_rights(rules->dfa, inside);
	if (!folder[1] || pinfold_strv_contains(&rules->facts->values[PINFOLD_FACT_HOME], folder))
		return NULL;
	if (is_project_top(rules, folder) ||
	    !(rights & (PINFOLD_RIGHT_LEAD | PINFOLD_RIGHT_PROTECT | PINFOLD_RIGHT_PLAIN)))
		return pinfold_take(folder);
	return find_project(rules, folder);
}

static bool names_writer(const struct pinfold_rule *rule, const struct pinfold_held_writer *writer)
{
	if (!rule->programs.count)
		return true;
	for (size_t i = 0; writer && i < writer->names.count; i++)
		if (pinfold_strv_matches(&rule->programs, writer->names.items[i], 0))
			return true;
	return false;
}

static bool stands_in_way(const struct pinfold_rule *rule, const char *name, mode_t mode)
{
	if (rule->kind != PINFOLD_RULE_PROTECT && rule->kind != PINFOLD_RULE_GUARD &&
	    (rule->kind != PINFOLD_RULE_PLAIN || !S_ISLNK(mode)))
		return false;
	return pinfold_rule_matches(rule, name) ||
	       (S_ISLNK(mode) && pinfold_rule_leads(rule, name));
}

void pinfold_permit_judge(struct pinfold_permit *permit, const struct pinfold_held_rules *rules,
			  const char *path, mode_t mode, const struct pinfold_held_writer *writer)
{
	char *name __free = pinfold_format("%s%s", path, S_ISDIR(mode) ? "/" : "");
	bool never = rules->policy->forbids_holding, named = false;

	if (*path != '/')
		return;
	for (size_t i = 0; i < rules->book->count; i++) {
		const struct pinfold_rule *rule = rules->book->rules[i];

		if (rule->kind == PINFOLD_RULE_WRITE) {
			permit->writable = permit->writable || pinfold_rule_matches(rule, name);
		} else if (rule->kind == PINFOLD_RULE_HOLD) {
			named = named ||
				(names_writer(rule, writer) && pinfold_rule_matches(rule, name));
		} else if (stands_in_way(rule, name, mode)) {
			never |= rule->never_held;
			if (!permit->rule || rule->kind > permit->rule->kind)
				permit->rule = rule;
		}
	}
	if (!permit->rule || !permit->writable)
		return;
	permit->guarded = permit->rule->kind == PINFOLD_RULE_GUARD && S_ISREG(mode);
	permit->project = find_project(rules, path);
	permit->holdable = !never && permit->project;
	permit->may_wait = permit->holdable &&
			   (named || pinfold_held_is_new(rules, permit->project));
}
