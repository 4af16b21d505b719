// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/policy.h"

#include <string.h>

#include "rules/credentials.h"
#include "util/alloc.h"

void pinfold_settings_add(struct pinfold_settings *settings, const char *name, const char *value)
{
	*pinfold_append(settings->items, settings->count) =
		(struct pinfold_setting){ pinfold_strdup(name), pinfold_strdup(value) };
}

struct pinfold_setting *pinfold_settings_find(const struct pinfold_settings *settings,
					      const char *name)
{
	for (size_t i = 0; i < settings->count; i++)
		if (!strcmp(settings->items[i].name, name))
			return &settings->items[i];
	return NULL;
}

void pinfold_settings_release(struct pinfold_settings *settings)
{
	for (size_t i = 0; i < settings->count; i++) {
		free(settings->items[i].name);
		free(settings->items[i].value);
	}
	free(settings->items);
	*settings = (struct pinfold_settings){};
}

const char *pinfold_grant_name(enum pinfold_grant grant)
{
	static const char *const names[] = {
		"read", "write", "socket", "hold", "host", "credential"
	};

	return names[grant];
}

static int grant_host(struct pinfold_policy *policy, const char *target, struct pinfold_error *err)
{
	const char *fault = pinfold_hosts_add(&policy->hosts, "command-line:network", target);

	return fault ? pinfold_error_set(err, "bad host '%.300s': %s", target, fault) : 0;
}

int pinfold_policy_add_credential(struct pinfold_policy *policy, const char *rule_name,
				  const char *word, struct pinfold_error *err)
{
	json_auto_t *entry = pinfold_credential_from_flag(word, rule_name, err);

	if (!entry)
		return -1;
	pinfold_credential_add_hosts(entry, &policy->hosts);
	pinfold_credentials_add(&policy->credentials, entry);
	return 0;
}

int pinfold_policy_check_holding(const struct pinfold_policy *policy, struct pinfold_error *err)
{
	if (policy->forbids_holding)
		return pinfold_error_set(err,
					 "nothing can be held: the policy says 'holding: forbid'");
	return 0;
}

int pinfold_policy_grant(struct pinfold_policy *policy, enum pinfold_grant grant,
			 const char *target, struct pinfold_error *err)
{
	static const enum pinfold_rule_kind kinds[] = {
		[PINFOLD_GRANT_READ] = PINFOLD_RULE_READ,
		[PINFOLD_GRANT_WRITE] = PINFOLD_RULE_WRITE,
		[PINFOLD_GRANT_SOCKET] = PINFOLD_RULE_SOCKET,
		[PINFOLD_GRANT_HOLD] = PINFOLD_RULE_HOLD,
	};
	bool rooted = *target == '/' || (*target == '@' && grant == PINFOLD_GRANT_SOCKET);
	char *escaped __free = pinfold_glob_escape(target);
	char *name __free = NULL;
	struct pinfold_rule *rule;

	if (grant == PINFOLD_GRANT_CREDENTIAL)
		return pinfold_policy_add_credential(policy, "command-line:credential", target,
						     err);
	if (grant >= ARRAY_SIZE(kinds))
		return grant_host(policy, target, err);
	if (grant == PINFOLD_GRANT_HOLD && pinfold_policy_check_holding(policy, err))
		return -1;
	if (!*target || strlen(target) >= PINFOLD_PATH_MAX)
		return pinfold_error_set(err, "a path to grant has 1 to %d bytes",
					 PINFOLD_PATH_MAX - 1);
	name = pinfold_format("command-line:%s", pinfold_rule_kind_name(kinds[grant]));
	rule = pinfold_rulebook_add(&policy->rules, kinds[grant], name, NULL);
	rule->personal = true;
	pinfold_strv_take(&rule->paths, pinfold_format("%s%s", rooted ? "" : "./", escaped));
	return 0;
}

bool pinfold_policy_outlasts_taint(const struct pinfold_policy *policy,
				   const struct pinfold_host *host, uint16_t port)
{
	const struct pinfold_host_rule *rule = pinfold_hosts_find(&policy->hosts, host, port);

	return !policy->narrow || (rule && rule->model && policy->lasting_model) ||
	       pinfold_hosts_find(&policy->lasting, host, port);
}

static struct pinfold_strv copy_strv(const struct pinfold_strv *model)
{
	struct pinfold_strv copy = {};

	pinfold_strv_add_all(&copy, model);
	return copy;
}

static struct pinfold_hosts copy_hosts(const struct pinfold_hosts *model)
{
	struct pinfold_hosts copy = {};

	for (size_t i = 0; i < model->count; i++)
		pinfold_hosts_add_copy(&copy, &model->rules[i]);
	return copy;
}

static struct pinfold_settings copy_settings(const struct pinfold_settings *model)
{
	struct pinfold_settings copy = {};

	for (size_t i = 0; i < model->count; i++)
		pinfold_settings_add(&copy, model->items[i].name, model->items[i].value);
	return copy;
}

struct pinfold_policy pinfold_policy_copy(const struct pinfold_policy *model)
{
	struct pinfold_policy copy = *model;

	copy.description = model->description ? pinfold_strdup(model->description) : NULL;
	copy.rules = (struct pinfold_rulebook){};
	for (size_t i = 0; i < model->rules.count; i++)
		pinfold_rulebook_add_copy(&copy.rules, model->rules.rules[i]);
	copy.names = copy_strv(&model->names);
	copy.files = copy_strv(&model->files);
	copy.lifted = copy_strv(&model->lifted);
	copy.hosts = copy_hosts(&model->hosts);
	copy.lasting = copy_hosts(&model->lasting);
	copy.quiet_hosts = copy_hosts(&model->quiet_hosts);
	copy.credentials = json_deep_copy(model->credentials);
	copy.env_keep = copy_strv(&model->env_keep);
	copy.env_secret = copy_strv(&model->env_secret);
	copy.env_set = copy_settings(&model->env_set);
	copy.args = copy_settings(&model->args);
	copy.carried = copy_settings(&model->carried);
	copy.state_folders = copy_strv(&model->state_folders);
	copy.state_copies = copy_settings(&model->state_copies);
	copy.state_links = copy_settings(&model->state_links);
	copy.state_tokens = copy_settings(&model->state_tokens);
	return copy;
}

void pinfold_policy_release(struct pinfold_policy *policy)
{
	pinfold_strv_clear(&policy->names);
	pinfold_strv_clear(&policy->files);
	free(policy->description);
	pinfold_rulebook_release(&policy->rules);
	pinfold_strv_clear(&policy->lifted);
	pinfold_hosts_release(&policy->hosts);
	pinfold_hosts_release(&policy->lasting);
	pinfold_hosts_release(&policy->quiet_hosts);
	json_decref(policy->credentials);
	pinfold_strv_clear(&policy->env_keep);
	pinfold_strv_clear(&policy->env_secret);
	pinfold_settings_release(&policy->env_set);
	pinfold_settings_release(&policy->args);
	pinfold_settings_release(&policy->carried);
	pinfold_strv_clear(&policy->state_folders);
	pinfold_settings_release(&policy->state_copies);
	pinfold_settings_release(&policy->state_links);
	pinfold_settings_release(&policy->state_tokens);
	*policy = (struct pinfold_policy){};
}

const char *pinfold_mode_name(enum pinfold_mode mode)
{
	static const char *const names[] = { PINFOLD_MODE_NAMES };

	return mode < ARRAY_SIZE(names) ? names[mode] : "unknown";
}

int pinfold_mode_parse(const char *name)
{
	for (int mode = 0; mode <= PINFOLD_MODE_ENFORCE; mode++)
		if (!strcmp(pinfold_mode_name(mode), name))
			return mode;
	return -1;
}
