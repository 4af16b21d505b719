// SPDX-License-Identifier: GPL-2.0-or-later
#include "reader/print.h"

#include <inttypes.h>
#include <string.h>
#include <yaml.h>

#include "reader/source.h"
#include "rules/credentials.h"
#include "util/alloc.h"
#include "util/text.h"

#define WIDTH 96

/* Nodes are libyaml's numbers. A list or map is added to its parent only once it has content. */
static int text_node(yaml_document_t *yaml, const char *text)
{
	/* libyaml quotes text that wouldn't parse, but not text that would parse as null. */
	bool plain = *text && strcmp(text, "~") && strcmp(text, "null");
	int node = yaml_document_add_scalar(yaml, NULL, (const yaml_char_t *)text, -1,
					    plain ? YAML_ANY_SCALAR_STYLE :
						    YAML_SINGLE_QUOTED_SCALAR_STYLE);
	char *escaped __free = node ? NULL : pinfold_text_escape(text);

	return node  ?:
		       yaml_document_add_scalar(yaml, NULL, (yaml_char_t *)escaped, -1,
						YAML_ANY_SCALAR_STYLE);
}

static int new_map(yaml_document_t *yaml)
{
	return yaml_document_add_mapping(yaml, NULL, YAML_BLOCK_MAPPING_STYLE);
}

static int new_list(yaml_document_t *yaml, yaml_sequence_style_t style)
{
	return yaml_document_add_sequence(yaml, NULL, style);
}

static void put(yaml_document_t *yaml, int map, const char *key, int value)
{
	yaml_document_append_mapping_pair(yaml, map, text_node(yaml, key), value);
}

static void put_text(yaml_document_t *yaml, int map, const char *key, const char *text)
{
	put(yaml, map, key, text_node(yaml, text));
}

static void put_filled(yaml_document_t *yaml, int map, const char *key, int value)
{
	const yaml_node_t *node = yaml_document_get_node(yaml, value);

	if (node->type == YAML_MAPPING_NODE ?
		    node->data.mapping.pairs.top != node->data.mapping.pairs.start :
		    node->data.sequence.items.top != node->data.sequence.items.start)
		put(yaml, map, key, value);
}

static void append_text(yaml_document_t *yaml, int list, const char *text)
{
	yaml_document_append_sequence_item(yaml, list, text_node(yaml, text));
}

static void put_strings(yaml_document_t *yaml, int map, const char *key,
			const struct pinfold_strv *strings)
{
	int list = new_list(yaml, YAML_FLOW_SEQUENCE_STYLE);

	for (size_t i = 0; i < strings->count; i++)
		append_text(yaml, list, strings->items[i]);
	put_filled(yaml, map, key, list);
}

static void put_settings(yaml_document_t *yaml, int map, const char *key,
			 const struct pinfold_settings *settings)
{
	int inner = new_map(yaml);

	for (size_t i = 0; i < settings->count; i++)
		put_text(yaml, inner, settings->items[i].name, settings->items[i].value);
	put_filled(yaml, map, key, inner);
}

static int rule_node(yaml_document_t *yaml, const struct pinfold_rule *rule)
{
	int map = new_map(yaml);

	put_text(yaml, map, "name", rule->name);
	put_text(yaml, map, "reason", rule->reason);
	put_strings(yaml, map, "paths", &rule->paths);
	put_strings(yaml, map, "except", &rule->except);
	put_strings(yaml, map, "skip", &rule->skip);
	if (rule->quiet)
		put_text(yaml, map, "quiet", "true");
	if (rule->kind == PINFOLD_RULE_PROTECT && !rule->readable)
		put_text(yaml, map, "readable", "false");
	if (rule->format)
		put_text(yaml, map, "format", pinfold_guard_format_name(rule->format));
	else if (rule->files_only)
		put_text(yaml, map, "type", "file");
	if (rule->folders_only)
		put_text(yaml, map, "type", "folder");
	if (rule->exact_case)
		put_text(yaml, map, "case", "exact");
	if (rule->movable)
		put_text(yaml, map, "movable", "true");
	if (rule->never_held)
		put_text(yaml, map, "hold", "false");
	put_strings(yaml, map, "programs", &rule->programs);
	if (rule->public)
		put_text(yaml, map, "public", "true");
	put_strings(yaml, map, "frozen", &rule->locked);
	put_strings(yaml, map, "mutable", &rule->mutable);
	return map;
}

static int rules_node(yaml_document_t *yaml, const struct pinfold_policy *policy,
		      enum pinfold_rule_kind kind)
{
	int list = new_list(yaml, YAML_BLOCK_SEQUENCE_STYLE);

	for (size_t i = 0; i < policy->rules.count; i++)
		if (policy->rules.rules[i]->kind == kind)
			yaml_document_append_sequence_item(yaml, list,
							   rule_node(yaml, policy->rules.rules[i]));
	return list;
}

static int files_node(yaml_document_t *yaml, const struct pinfold_policy *policy)
{
	int map = new_map(yaml);

	for (size_t i = 0; i < PINFOLD_FILE_KINDS; i++)
		put_filled(yaml, map, pinfold_rule_kind_name(pinfold_file_kinds[i]),
			   rules_node(yaml, policy, pinfold_file_kinds[i]));
	return map;
}

static int hosts_node(yaml_document_t *yaml, const struct pinfold_hosts *hosts, bool model)
{
	int list = new_list(yaml, YAML_BLOCK_SEQUENCE_STYLE), group = 0;
	const char *name = "";

	for (size_t i = 0; i < hosts->count; i++) {
		const struct pinfold_host_rule *rule = &hosts->rules[i];

		if (rule->model != model)
			continue;
		if (strcmp(rule->name, name)) {
			int entry = new_map(yaml);

			name = rule->name;
			group = new_list(yaml, YAML_FLOW_SEQUENCE_STYLE);
			put_text(yaml, entry, "name", name);
			put(yaml, entry, "hosts", group);
			yaml_document_append_sequence_item(yaml, list, entry);
		}
		append_text(yaml, group, rule->text);
	}
	return list;
}

static int network_node(yaml_document_t *yaml, const struct pinfold_policy *policy)
{
	int map = new_map(yaml), lasting = hosts_node(yaml, &policy->lasting, false);

	put_filled(yaml, map, "allow", hosts_node(yaml, &policy->hosts, false));
	put_filled(yaml, map, "model", hosts_node(yaml, &policy->hosts, true));
	put_filled(yaml, map, "quiet", hosts_node(yaml, &policy->quiet_hosts, false));
	put_filled(yaml, map, "sockets", rules_node(yaml, policy, PINFOLD_RULE_SOCKET));
	if (policy->lasting_model)
		append_text(yaml, lasting, "model");
	if (policy->narrow)
		put(yaml, map, "after_taint", lasting);
	return map;
}

static int exec_node(yaml_document_t *yaml, const struct pinfold_policy *policy)
{
	int map = new_map(yaml);

	if (policy->exec_list)
		put(yaml, map, "allow", rules_node(yaml, policy, PINFOLD_RULE_EXEC_ALLOW));
	put_filled(yaml, map, "deny", rules_node(yaml, policy, PINFOLD_RULE_EXEC_DENY));
	return map;
}

static int env_node(yaml_document_t *yaml, const struct pinfold_policy *policy)
{
	int map = new_map(yaml);

	put_strings(yaml, map, "keep", &policy->env_keep);
	put_strings(yaml, map, "secret", &policy->env_secret);
	put_settings(yaml, map, "set", &policy->env_set);
	return map;
}

static void put_size(yaml_document_t *yaml, int map, const char *key, uint64_t size)
{
	static const char *const units[] = { "", "K", "M", "G", "T" };
	size_t unit = 0;
	char text[32];

	for (; size && !(size % 1024) && unit < ARRAY_SIZE(units) - 1; unit++)
		size /= 1024;
	snprintf(text, sizeof(text), "%" PRIu64 "%s", size, units[unit]);
	if (size)
		put_text(yaml, map, key, text);
}

static int limits_node(yaml_document_t *yaml, const struct pinfold_policy *policy)
{
	int map = new_map(yaml);
	char text[32];

	put_size(yaml, map, "memory", policy->memory_limit);
	snprintf(text, sizeof(text), "%" PRIu64, policy->pids_limit);
	if (policy->pids_limit)
		put_text(yaml, map, "pids", text);
	put_size(yaml, map, "versions", policy->versions_limit);
	return map;
}

static int args_node(yaml_document_t *yaml, const struct pinfold_settings *args)
{
	int map = new_map(yaml);

	for (size_t i = 0; i < args->count; i++) {
		const char *command = args->items[i].name;
		struct pinfold_strv own __strv = {};

		if (pinfold_settings_find(args, command) != &args->items[i])
			continue;
		for (size_t j = i; j < args->count; j++)
			if (!strcmp(args->items[j].name, command))
				pinfold_strv_add(&own, args->items[j].value);
		put_strings(yaml, map, command, &own);
	}
	return map;
}

static int state_node(yaml_document_t *yaml, const struct pinfold_policy *policy)
{
	int map = new_map(yaml);

	put_strings(yaml, map, "folders", &policy->state_folders);
	put_settings(yaml, map, "copy", &policy->state_copies);
	put_settings(yaml, map, "link", &policy->state_links);
	put_filled(yaml, map, "tokens", args_node(yaml, &policy->state_tokens));
	return map;
}

static int json_node(yaml_document_t *yaml, json_t *value)
{
	const char *key;
	json_t *member;
	size_t i;
	int node;

	if (json_is_string(value) || json_is_boolean(value))
		return text_node(yaml, json_string_value(value)	   ?:
					       json_is_true(value) ? "true" :
								     "false");
	node = json_is_array(value) ? new_list(yaml, YAML_BLOCK_SEQUENCE_STYLE) : new_map(yaml);
	json_array_foreach(value, i, member)
		yaml_document_append_sequence_item(yaml, node, json_node(yaml, member));
	json_object_foreach(value, key, member)
		put(yaml, node, key, json_node(yaml, member));
	return node;
}

/* One with no host is a token that `carry` only hides. */
static int credentials_node(yaml_document_t *yaml, const struct pinfold_policy *policy)
{
	json_auto_t *lent = pinfold_must(json_array());
	json_t *credential;
	size_t i;

	json_array_foreach(policy->credentials, i, credential)
		if (pinfold_credential_goes_anywhere(credential))
			json_array_append(lent, credential);
	return json_node(yaml, lent);
}

static void fill(yaml_document_t *yaml, const struct pinfold_policy *policy)
{
	struct pinfold_strv lifted __strv = {};
	int root = new_map(yaml);

	/*
	 * Print only the lifts of base's rules. Other policies may be absent when this is read
	 * back.
	 */
	for (size_t i = 0; i < policy->lifted.count; i++)
		if (pinfold_text_starts(policy->lifted.items[i], "base:"))
			pinfold_strv_add(&lifted, policy->lifted.items[i]);
	put_text(yaml, root, "version", "1");
	put_text(yaml, root, "mode", pinfold_mode_name(policy->mode));
	put_text(yaml, root, "detections", policy->respond ? "respond" : "alert");
	if (policy->forbids_holding)
		put_text(yaml, root, "holding", "forbid");
	if (policy->forbids_remote_tools)
		put_text(yaml, root, "remote_tools", "forbid");
	put_strings(yaml, root, "lift", &lifted);
	put_filled(yaml, root, "files", files_node(yaml, policy));
	put_filled(yaml, root, "network", network_node(yaml, policy));
	put_filled(yaml, root, "credentials", credentials_node(yaml, policy));
	put_filled(yaml, root, "exec", exec_node(yaml, policy));
	put_filled(yaml, root, "env", env_node(yaml, policy));
	put_filled(yaml, root, "limits", limits_node(yaml, policy));
	put_filled(yaml, root, "args", args_node(yaml, &policy->args));
	put_filled(yaml, root, "carry", args_node(yaml, &policy->carried));
	put_filled(yaml, root, "state", state_node(yaml, policy));
}

int pinfold_policy_print(const struct pinfold_policy *policy, FILE *out, struct pinfold_error *err)
{
	yaml_emitter_t emitter __cleanup(yaml_emitter_delete) = {};
	yaml_document_t yaml;

	if (!yaml_emitter_initialize(&emitter) ||
	    !yaml_document_initialize(&yaml, NULL, NULL, NULL, 1, 1))
		return pinfold_error_set(err, "out of memory");
	fill(&yaml, policy);
	yaml_emitter_set_output_file(&emitter, out);
	yaml_emitter_set_unicode(&emitter, 1);
	yaml_emitter_set_width(&emitter, WIDTH);
	if (!yaml_emitter_dump(&emitter, &yaml) || !yaml_emitter_close(&emitter))
		return pinfold_error_set(err, "can't print the policy: %s",
					 emitter.problem ?: "out of memory");
	return 0;
}
