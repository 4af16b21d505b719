// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/floor.h"

#include <string.h>

#include "util/alloc.h"

static const char *origin_of(const struct pinfold_source *source, const char *key)
{
	const struct pinfold_setting *found = pinfold_settings_find(&source->origins, key);

	return found ? found->value : NULL;
}

static int refuse(const char *origin, const char *what, const struct pinfold_source *floor,
		  struct pinfold_error *err)
{
	return pinfold_error_set(err, "%s: %.300s would loosen the administrator's floor in %s",
				 origin, what, floor->path);
}

/* The loosest mode in which the rules of @floor still hold. */
static enum pinfold_mode needed_mode(const struct pinfold_source *floor)
{
	const struct pinfold_rulebook *book = &floor->policy.rules;

	if (floor->policy.exec_list || floor->policy.narrow)
		return PINFOLD_MODE_ENFORCE;
	for (size_t i = 0; i < book->count; i++)
		if (pinfold_rule_rights(book->rules[i]) & PINFOLD_RIGHTS_KEPT)
			return PINFOLD_MODE_ESSENTIAL;
	return PINFOLD_MODE_MONITOR;
}

int pinfold_floor_check_level(const struct pinfold_sources *sources, enum pinfold_level level,
			      int value, const char *origin, struct pinfold_error *err)
{
	const struct pinfold_source *stated = NULL, *implied = NULL;
	const char *key = pinfold_level_keys[level];
	char *what __free = pinfold_format("'%s: %s'", key, pinfold_level_words[level][value]);

	for (size_t i = 0; i < sources->count; i++) {
		const struct pinfold_source *floor = sources->at[i];

		if (floor->floor && origin_of(floor, key))
			stated = floor;
		if (floor->floor && level == PINFOLD_LEVEL_MODE && value < (int)needed_mode(floor))
			implied = floor;
	}
	if (stated ? value < stated->levels[level] : !!implied)
		return refuse(origin, what, stated ?: implied, err);
	return 0;
}

static int check_settings(const struct pinfold_source *floor, const struct pinfold_source *source,
			  struct pinfold_error *err)
{
	const struct pinfold_policy *bound = &floor->policy, *policy = &source->policy;

	if (bound->memory_limit && policy->memory_limit > bound->memory_limit)
		return refuse(origin_of(source, "memory"), "this much memory", floor, err);
	if (bound->pids_limit && policy->pids_limit > bound->pids_limit)
		return refuse(origin_of(source, "pids"), "this many processes", floor, err);
	for (size_t i = 0; !source->shipped && i < policy->env_set.count; i++) {
		const struct pinfold_setting *own = &policy->env_set.items[i];
		const struct pinfold_setting *set = pinfold_settings_find(&bound->env_set,
									  own->name);

		if (set && !floor->shipped && strcmp(set->value, own->value))
			return refuse(origin_of(source, "set"), own->name, floor, err);
	}
	return 0;
}

static bool lists_program(const struct pinfold_policy *bound, const char *program)
{
	for (size_t i = 0; i < bound->rules.count; i++) {
		const struct pinfold_rule *rule = bound->rules.rules[i];

		if (rule->kind == PINFOLD_RULE_EXEC_ALLOW && !rule->except.count &&
		    !rule->skip.count && pinfold_strv_contains(&rule->paths, program))
			return true;
	}
	return false;
}

static bool lists_host(const struct pinfold_policy *bound, const char *host)
{
	if (!strcmp(host, "model"))
		return bound->lasting_model;
	for (size_t i = 0; i < bound->lasting.count; i++)
		if (!strcmp(bound->lasting.rules[i].text, host))
			return true;
	return false;
}

/* A user may shorten one of the floor's closed lists, so each entry must be in the floor's list. */
static int check_entry(const struct pinfold_sources *sources, bool program, const char *entry,
		       const char *origin, struct pinfold_error *err)
{
	const struct pinfold_source *closed = NULL;

	for (size_t i = 0; i < sources->count; i++) {
		const struct pinfold_policy *bound = &sources->at[i]->policy;

		if (!sources->at[i]->floor || !(program ? bound->exec_list : bound->narrow))
			continue;
		if (program ? lists_program(bound, entry) : lists_host(bound, entry))
			return 0;
		closed = sources->at[i];
	}
	return closed ? refuse(origin, entry, closed, err) : 0;
}

static int check_lists(const struct pinfold_sources *sources, const struct pinfold_source *source,
		       struct pinfold_error *err)
{
	const struct pinfold_policy *policy = &source->policy;
	const char *origin = origin_of(source, "after_taint");

	for (size_t i = 0; i < policy->rules.count; i++) {
		const struct pinfold_rule *rule = policy->rules.rules[i];

		for (size_t j = 0; rule->kind == PINFOLD_RULE_EXEC_ALLOW && j < rule->paths.count;
		     j++)
			if (check_entry(sources, true, rule->paths.items[j], rule->origin, err))
				return -1;
	}
	for (size_t i = 0; i < policy->lasting.count; i++)
		if (check_entry(sources, false, policy->lasting.rules[i].text, origin, err))
			return -1;
	return policy->lasting_model ? check_entry(sources, false, "model", origin, err) : 0;
}

int pinfold_floor_check(const struct pinfold_sources *sources, const struct pinfold_source *source,
			struct pinfold_error *err)
{
	for (enum pinfold_level level = 0; level < PINFOLD_LEVELS; level++) {
		const char *origin = origin_of(source, pinfold_level_keys[level]);

		if (origin &&
		    pinfold_floor_check_level(sources, level, source->levels[level], origin, err))
			return -1;
	}
	for (size_t i = 0; i < sources->count; i++)
		if (sources->at[i]->floor && check_settings(sources->at[i], source, err))
			return -1;
	return check_lists(sources, source, err);
}
