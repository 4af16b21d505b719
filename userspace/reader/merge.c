// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/merge.h"

#include <string.h>

#include "reader/floor.h"
#include "reader/limits.h"
#include "rules/credentials.h"
#include "rules/nearest_word.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

struct merger {
	const struct pinfold_sources *sources;
	struct pinfold_policy *policy;
	struct pinfold_error *err;
	const struct pinfold_source *deciders[PINFOLD_LEVELS];
	bool floor_narrows;
	/* A user's closed list is a subset of the floor's, and replaces it. */
	bool own_exec_list, own_lasting;
};

static void add_strings(struct pinfold_strv *to, const struct pinfold_strv *from)
{
	for (size_t i = 0; i < from->count; i++)
		pinfold_strv_add_unique(to, from->items[i]);
}

static void override_settings(struct pinfold_settings *to, const struct pinfold_settings *from)
{
	for (size_t i = 0; i < from->count; i++) {
		struct pinfold_setting *old = pinfold_settings_find(to, from->items[i].name);

		if (!old) {
			pinfold_settings_add(to, from->items[i].name, from->items[i].value);
			continue;
		}
		free(old->value);
		old->value = pinfold_strdup(from->items[i].value);
	}
}

static void merge_rules(struct merger *merger, const struct pinfold_source *source)
{
	const struct pinfold_rulebook *book = &source->policy.rules;

	merger->policy->exec_list |= source->policy.exec_list;
	for (size_t i = 0; i < book->count; i++) {
		struct pinfold_rule *rule;

		if (book->rules[i]->kind == PINFOLD_RULE_EXEC_ALLOW && source->floor &&
		    merger->own_exec_list)
			continue;
		rule = pinfold_rulebook_add_copy(&merger->policy->rules, book->rules[i]);
		rule->floor = source->floor;
		rule->personal = !source->floor && !source->shipped;
		rule->readable &= !source->floor;
	}
}

static void merge_network(struct merger *merger, const struct pinfold_source *source)
{
	const struct pinfold_policy *part = &source->policy;
	struct pinfold_policy *policy = merger->policy;

	for (size_t i = 0; i < part->hosts.count; i++) {
		struct pinfold_host_rule rule = part->hosts.rules[i];

		rule.floor = source->floor;
		/*
		 * Otherwise a user could keep any host open after a taint by listing it as a
		 * model's.
		 */
		rule.model &= source->floor || source->shipped || !merger->floor_narrows;
		pinfold_hosts_add_copy(&policy->hosts, &rule);
	}
	for (size_t i = 0; i < part->quiet_hosts.count; i++)
		pinfold_hosts_add_copy(&policy->quiet_hosts, &part->quiet_hosts.rules[i]);
	policy->narrow |= part->narrow;
	if (source->floor && merger->own_lasting)
		return;
	policy->lasting_model |= part->lasting_model;
	for (size_t i = 0; i < part->lasting.count; i++)
		pinfold_hosts_add_copy(&policy->lasting, &part->lasting.rules[i]);
}

static void add_settings(struct pinfold_settings *settings, const struct pinfold_settings *more)
{
	for (size_t i = 0; i < more->count; i++)
		pinfold_settings_add(settings, more->items[i].name, more->items[i].value);
}

static void merge_source(struct merger *merger, const struct pinfold_source *source)
{
	const struct pinfold_policy *part = &source->policy;
	struct pinfold_policy *policy = merger->policy;

	pinfold_strv_add_unique(&policy->names, source->name);
	add_strings(&policy->files, &part->files);
	merge_rules(merger, source);
	merge_network(merger, source);
	for (size_t i = 0; i < json_array_size(part->credentials); i++)
		pinfold_credentials_add(&policy->credentials, json_array_get(part->credentials, i));
	add_strings(&policy->env_keep, &part->env_keep);
	add_strings(&policy->env_secret, &part->env_secret);
	override_settings(&policy->env_set, &part->env_set);
	add_settings(&policy->args, &part->args);
	add_settings(&policy->carried, &part->carried);
	add_strings(&policy->state_folders, &part->state_folders);
	override_settings(&policy->state_copies, &part->state_copies);
	override_settings(&policy->state_links, &part->state_links);
	add_settings(&policy->state_tokens, &part->state_tokens);
	policy->memory_limit = part->memory_limit ?: policy->memory_limit;
	policy->pids_limit = part->pids_limit ?: policy->pids_limit;
	policy->versions_limit = part->versions_limit ?: policy->versions_limit;
	for (size_t i = 0; i < PINFOLD_LEVELS; i++)
		if (pinfold_settings_find(&source->origins, pinfold_level_keys[i]))
			merger->deciders[i] = source;
}

static int level_of(const struct merger *merger, enum pinfold_level level, int usual)
{
	return merger->deciders[level] ? merger->deciders[level]->levels[level] : usual;
}

/* "base:build-scripts" gains the twin "strict:build-scripts", which protects. */
static void protect_flagged(struct merger *merger)
{
	struct pinfold_rulebook *book = &merger->policy->rules;
	struct pinfold_error ignored;
	bool floor = pinfold_floor_check_level(merger->sources, PINFOLD_LEVEL_FLAGGED, 0, "",
					       &ignored);

	for (size_t i = book->count; i--;) {
		const struct pinfold_rule *flag = book->rules[i];
		struct pinfold_rule *twin;

		if (flag->kind != PINFOLD_RULE_FLAG)
			continue;
		twin = pinfold_rulebook_add_copy(book, flag);
		twin->kind = PINFOLD_RULE_PROTECT;
		twin->floor |= floor;
		free(twin->name);
		twin->name = pinfold_format("%s%s", merger->deciders[PINFOLD_LEVEL_FLAGGED]->name,
					    strrchr(flag->name, ':'));
	}
}

/*
 * Whether @source may lift a rule. Only the administrator's own files may lift one of the
 * @floor.
 */
static bool may_lift(const struct pinfold_source *source, bool floor)
{
	return !floor || (source->floor && !source->shipped);
}

static const char *credential_name(const struct pinfold_policy *policy, size_t index)
{
	return json_string_value(json_object_get(json_array_get(policy->credentials, index),
						 "name"));
}

/* Returns whether a rule of that name had to stay. */
static bool drop_rules(struct pinfold_policy *policy, const struct pinfold_source *source,
		       const char *name)
{
	struct pinfold_rulebook *book = &policy->rules;
	struct pinfold_hosts hosts = {};
	bool stayed = false;
	size_t kept = 0;

	for (size_t i = 0; i < book->count; i++) {
		struct pinfold_rule *rule = book->rules[i];
		bool named = !strcmp(rule->name, name);

		if (named && may_lift(source, rule->floor)) {
			pinfold_rule_free(rule);
			continue;
		}
		stayed |= named;
		book->rules[kept++] = rule;
	}
	book->count = kept;
	for (size_t i = 0; i < policy->hosts.count; i++) {
		const struct pinfold_host_rule *rule = &policy->hosts.rules[i];
		bool named = !strcmp(rule->name, name);

		if (named && may_lift(source, rule->floor))
			continue;
		stayed |= named;
		pinfold_hosts_add_copy(&hosts, rule);
	}
	pinfold_hosts_release(&policy->hosts);
	policy->hosts = hosts;
	for (size_t i = json_array_size(policy->credentials); i--;)
		if (!strcmp(credential_name(policy, i), name))
			json_array_remove(policy->credentials, i);
	return stayed;
}

static const char *rule_name(const struct pinfold_policy *policy, size_t index)
{
	if (index < policy->rules.count)
		return policy->rules.rules[index]->name;
	index -= policy->rules.count;
	return index < policy->hosts.count ? policy->hosts.rules[index].name :
					     credential_name(policy, index - policy->hosts.count);
}

static int check_liftable(const struct merger *merger, const struct pinfold_setting *lift)
{
	struct pinfold_nearest nearest = { .typed = lift->name };
	const char *name;

	for (size_t i = 0; (name = rule_name(merger->policy, i)); i++)
		if (!strcmp(name, lift->name))
			return 0;
	if (pinfold_text_starts(lift->name, "pinfold:"))
		return pinfold_error_set(merger->err, "%s: Pinfold's own rules can't be lifted",
					 lift->value);
	if (!strcmp(lift->name, "base:closed"))
		return pinfold_error_set(
			merger->err,
			"%s: base:closed is only the lack of a grant; add one to files or network",
			lift->value);
	for (size_t i = 0; (name = rule_name(merger->policy, i)); i++) {
		if (!strcmp(strrchr(name, ':') + 1, lift->name)) {
			nearest = (struct pinfold_nearest){ .typed = lift->name, .word = name };
			break;
		}
		pinfold_nearest_offer(&nearest, name);
	}
	if (pinfold_nearest_is_close(&nearest))
		return pinfold_error_set(merger->err,
					 "%s: no rule is named '%.200s'; did you mean '%s'?",
					 lift->value, lift->name, nearest.word);
	return pinfold_error_set(
		merger->err,
		"%s: no rule is named '%.200s'; 'pinfold check --print' shows the names",
		lift->value, lift->name);
}

static int lift_rules(struct merger *merger, const struct pinfold_source *source)
{
	struct pinfold_policy *policy = merger->policy;

	for (size_t i = 0; i < source->lift.count; i++) {
		const struct pinfold_setting *lift = &source->lift.items[i];

		if (pinfold_strv_contains(&policy->lifted, lift->name))
			continue;
		if (check_liftable(merger, lift))
			return -1;
		/*
		 * A shipped preset stays usable when the floor keeps a rule that the preset
		 * lifts.
		 */
		if (!drop_rules(policy, source, lift->name))
			pinfold_strv_add(&policy->lifted, lift->name);
		else if (!source->shipped)
			return pinfold_error_set(
				merger->err,
				"%s: %s is part of the administrator's floor, and can't be lifted",
				lift->value, lift->name);
	}
	return 0;
}

static int check_sources(struct merger *merger)
{
	size_t patterns = 0;

	for (size_t i = 0; i < merger->sources->count; i++) {
		const struct pinfold_source *source = merger->sources->at[i];

		patterns += source->patterns;
		if (patterns > PINFOLD_POLICY_PATTERNS_MAX)
			return pinfold_error_set(
				merger->err,
				"%s: too many rules: the limit is %d paths and hosts in all policies together",
				source->path, PINFOLD_POLICY_PATTERNS_MAX);
		if (!source->floor && pinfold_floor_check(merger->sources, source, merger->err))
			return -1;
		merger->floor_narrows |= source->floor && source->policy.narrow;
		merger->own_exec_list |= !source->floor && source->policy.exec_list;
		merger->own_lasting |= !source->floor && source->policy.narrow;
	}
	return 0;
}

static int check_credentials(const struct merger *merger)
{
	json_t *credential;
	size_t i;

	json_array_foreach(merger->policy->credentials, i, credential)
		if (!pinfold_credential_goes_anywhere(credential))
			return pinfold_error_set(
				merger->err,
				"%s: the credential %s has no 'hosts', here or in an earlier policy",
				credential_name(merger->policy, i),
				pinfold_json_string(credential, "env"));
	return 0;
}

static int choose_mode(struct merger *merger, const char *name)
{
	int mode = name ? pinfold_mode_parse(name) :
			  level_of(merger, PINFOLD_LEVEL_MODE, PINFOLD_MODE_ENFORCE);

	if (mode < 0)
		return pinfold_error_set(
			merger->err,
			"unknown mode '%.80s'; expected one of: monitor, essential, enforce", name);
	merger->policy->mode = mode;
	return pinfold_floor_check_level(merger->sources, PINFOLD_LEVEL_MODE, mode, "--mode",
					 merger->err);
}

int pinfold_sources_merge(const struct pinfold_sources *sources, const char *mode,
			  struct pinfold_policy *policy, struct pinfold_error *err)
{
	struct merger merger = { .sources = sources, .policy = policy, .err = err };

	if (check_sources(&merger))
		return -1;
	for (size_t i = 0; i < sources->count; i++)
		merge_source(&merger, sources->at[i]);
	for (size_t i = 0; i < sources->count; i++)
		if (sources->at[i]->floor && !sources->at[i]->shipped)
			override_settings(&policy->env_set, &sources->at[i]->policy.env_set);
	policy->respond = level_of(&merger, PINFOLD_LEVEL_DETECTIONS, false);
	policy->forbids_holding = level_of(&merger, PINFOLD_LEVEL_HOLDING, false);
	policy->forbids_remote_tools = level_of(&merger, PINFOLD_LEVEL_REMOTE_TOOLS, false);
	if (level_of(&merger, PINFOLD_LEVEL_FLAGGED, false))
		protect_flagged(&merger);
	for (size_t i = 0; i < sources->count; i++)
		if (lift_rules(&merger, sources->at[i]))
			return -1;
	return check_credentials(&merger) ?: choose_mode(&merger, mode);
}
