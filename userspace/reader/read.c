// SPDX-License-Identifier: GPL-2.0-or-later
/* The sections of a policy file. read_rules.c reads their lists of rules. */
#include <ctype.h>
#include <string.h>

#include "reader/source.h"
#include "rules/variable.h"
#include "util/alloc.h"
#include "util/text.h"

#define VARIABLE_CHARACTERS PINFOLD_ALNUM "_"
#define LIST_MAX 1000
#define TEXT_MAX 8192
#define SIZE_MIN (1 << 20)
#define PIDS_MAX (4 << 20)

const char *const pinfold_level_keys[PINFOLD_LEVELS] = { "mode", "flagged", "detections", "holding",
							 "remote_tools" };
const char *const pinfold_level_words[PINFOLD_LEVELS][4] = {
	[PINFOLD_LEVEL_MODE] = { PINFOLD_MODE_NAMES },
	[PINFOLD_LEVEL_FLAGGED] = { "review", "protect" },
	[PINFOLD_LEVEL_DETECTIONS] = { "alert", "respond" },
	[PINFOLD_LEVEL_HOLDING] = { "allow", "forbid" },
	[PINFOLD_LEVEL_REMOTE_TOOLS] = { "allow", "forbid" },
};

const enum pinfold_rule_kind pinfold_file_kinds[PINFOLD_FILE_KINDS] = {
	PINFOLD_RULE_READ,  PINFOLD_RULE_WRITE,	     PINFOLD_RULE_PROTECT, PINFOLD_RULE_DENY,
	PINFOLD_RULE_GUARD, PINFOLD_RULE_PLAIN,	     PINFOLD_RULE_WATCH,   PINFOLD_RULE_FLAG,
	PINFOLD_RULE_QUIET, PINFOLD_RULE_DISPOSABLE, PINFOLD_RULE_HOLD,
};

struct reader {
	struct pinfold_source *source;
	struct pinfold_policy *policy;
	struct pinfold_document *document;
};

/* Each of these returns NULL, or what is wrong with a text, for which it may use @err. */
static const char *check_name(const char *text, struct pinfold_error *err __maybe_unused)
{
	return *text ? NULL : "this is empty";
}

static const char *check_variable(const char *text, struct pinfold_error *err __maybe_unused)
{
	return *text && pinfold_text_consists_of(text, VARIABLE_CHARACTERS) ?
		       NULL :
		       "a variable's name has only letters, digits and '_'";
}

static const char *check_variables(const char *text, struct pinfold_error *err __maybe_unused)
{
	return *text && pinfold_text_consists_of(text, VARIABLE_CHARACTERS "*?") ?
		       NULL :
		       "a variable's name has only letters, digits, '_' and the wildcards * and ?";
}

static const char *check_value(const char *text, struct pinfold_error *err)
{
	return pinfold_variable_check_text(text, err) ? err->text : NULL;
}

static const char *check_private(const char *text, struct pinfold_error *err)
{
	if ((!pinfold_text_starts(text, "$STATE/") && !pinfold_text_starts(text, "$CACHE/") &&
	     !pinfold_text_starts(text, "$TMPDIR/")) ||
	    strstr(text, "/../") || pinfold_text_ends(text, "/.."))
		return "private state lies beneath $STATE/, $CACHE/ or $TMPDIR/";
	return check_value(text, err);
}

static const char *read_text(struct reader *reader, const yaml_node_t *node,
			     const char *(*check)(const char *text, struct pinfold_error *err))
{
	const char *text = pinfold_document_text(reader->document, node), *fault;

	if (!text)
		return NULL;
	fault = strlen(text) > TEXT_MAX ? "this is longer than 8192 bytes" :
					  check(text, reader->document->err);
	if (fault)
		pinfold_document_fail(reader->document, node, "%s", fault);
	return fault ? NULL : text;
}

/* Adds each text of a list as a name, with its origin as the value. */
static int read_located(struct reader *reader, yaml_node_t *node,
			const char *(*check)(const char *text, struct pinfold_error *err),
			struct pinfold_settings *list)
{
	struct pinfold_nodes items __nodes = {};

	if (pinfold_document_items(reader->document, node, &items))
		return -1;
	if (items.count > LIST_MAX)
		return pinfold_document_fail(reader->document, node,
					     "this list has more than %d items", LIST_MAX);
	for (size_t i = 0; i < items.count; i++) {
		char *origin __free = pinfold_document_origin(reader->document, items.at[i]);
		const char *text = read_text(reader, items.at[i], check);

		if (!text)
			return -1;
		pinfold_settings_add(list, text, origin);
	}
	return 0;
}

static int read_list(struct reader *reader, yaml_node_t *node,
		     const char *(*check)(const char *text, struct pinfold_error *err),
		     struct pinfold_strv *list)
{
	struct pinfold_settings located __cleanup(pinfold_settings_release) = {};

	if (read_located(reader, node, check, &located))
		return -1;
	for (size_t i = 0; i < located.count; i++)
		pinfold_strv_add(list, located.items[i].name);
	return 0;
}

static int read_map(struct reader *reader, yaml_node_t *node,
		    const char *(*check_key)(const char *text, struct pinfold_error *err),
		    struct pinfold_settings *map)
{
	struct pinfold_nodes pairs __nodes = {};

	if (pinfold_document_pairs(reader->document, node, &pairs))
		return -1;
	for (size_t i = 0; i < pairs.count; i += 2) {
		const char *name = read_text(reader, pairs.at[i], check_key);
		const char *value = name ? read_text(reader, pairs.at[i + 1], check_value) : NULL;

		if (!value)
			return -1;
		pinfold_settings_add(map, name, value);
	}
	return 0;
}

static void note_origin(struct reader *reader, const char *key, const yaml_node_t *node)
{
	char *origin __free = node ? pinfold_document_origin(reader->document, node) : NULL;

	if (origin)
		pinfold_settings_add(&reader->source->origins, key, origin);
}

static int read_rules(struct reader *reader, yaml_node_t *node, enum pinfold_rule_kind kind)
{
	return pinfold_source_read_rules(reader->source, reader->document, node, kind);
}

static int read_hosts(struct reader *reader, yaml_node_t *node, const char *key,
		      struct pinfold_hosts *hosts)
{
	return pinfold_source_read_hosts(reader->source, reader->document, node, key, hosts);
}

static int read_version(struct reader *reader, yaml_node_t *node)
{
	const char *text = pinfold_document_text(reader->document, node);

	if (!text)
		return -1;
	if (strcmp(text, "1") && strcmp(text, "1.0"))
		return pinfold_document_fail(
			reader->document, node,
			"unknown version '%.80s'; this Pinfold reads version 1", text);
	return 0;
}

static int read_description(struct reader *reader, yaml_node_t *node)
{
	const char *text = read_text(reader, node, check_name);

	if (!text)
		return -1;
	reader->policy->description = pinfold_strndup(text, strcspn(text, "\n"));
	return 0;
}

static int read_extends(struct reader *reader, yaml_node_t *node)
{
	return read_located(reader, node, check_name, &reader->source->extends);
}

static int read_lift(struct reader *reader, yaml_node_t *node)
{
	return read_located(reader, node, check_name, &reader->source->lift);
}

static int read_files(struct reader *reader, yaml_node_t *node)
{
	const char *keys[PINFOLD_FILE_KINDS + 1] = {};
	yaml_node_t *values[PINFOLD_FILE_KINDS];

	for (size_t i = 0; i < PINFOLD_FILE_KINDS; i++)
		keys[i] = pinfold_rule_kind_name(pinfold_file_kinds[i]);
	if (pinfold_document_fields(reader->document, node, keys, values))
		return -1;
	for (size_t i = 0; i < PINFOLD_FILE_KINDS; i++)
		if (read_rules(reader, values[i], pinfold_file_kinds[i]))
			return -1;
	return 0;
}

static int read_network(struct reader *reader, yaml_node_t *node)
{
	static const char *const keys[] = { "allow",	   "model", "sockets",
					    "after_taint", "quiet", NULL };
	struct pinfold_policy *policy = reader->policy;
	yaml_node_t *values[ARRAY_SIZE(keys)];

	if (pinfold_document_fields(reader->document, node, keys, values) ||
	    read_hosts(reader, values[1], "model", &policy->hosts))
		return -1;
	for (size_t i = 0; i < policy->hosts.count; i++)
		policy->hosts.rules[i].model = true;
	policy->narrow = values[3];
	note_origin(reader, "after_taint", values[3]);
	if (read_hosts(reader, values[0], "network", &policy->hosts) ||
	    read_hosts(reader, values[3], "after-taint", &policy->lasting) ||
	    read_hosts(reader, values[4], "quiet", &policy->quiet_hosts))
		return -1;
	return read_rules(reader, values[2], PINFOLD_RULE_SOCKET);
}

static int read_exec(struct reader *reader, yaml_node_t *node)
{
	static const char *const keys[] = { "allow", "deny", NULL };
	yaml_node_t *values[ARRAY_SIZE(keys)];

	if (pinfold_document_fields(reader->document, node, keys, values) ||
	    read_rules(reader, values[0], PINFOLD_RULE_EXEC_ALLOW))
		return -1;
	reader->policy->exec_list = values[0];
	return read_rules(reader, values[1], PINFOLD_RULE_EXEC_DENY);
}

static int read_env(struct reader *reader, yaml_node_t *node)
{
	static const char *const keys[] = { "keep", "secret", "set", NULL };
	yaml_node_t *values[ARRAY_SIZE(keys)];

	if (pinfold_document_fields(reader->document, node, keys, values) ||
	    read_list(reader, values[0], check_variables, &reader->policy->env_keep) ||
	    read_list(reader, values[1], check_variable, &reader->policy->env_secret))
		return -1;
	note_origin(reader, "set", values[2]);
	return read_map(reader, values[2], check_variable, &reader->policy->env_set);
}

/* Adds a setting for each item of each list in a map. */
static int read_lists(struct reader *reader, yaml_node_t *node,
		      const char *(*check_key)(const char *text, struct pinfold_error *err),
		      const char *(*check_item)(const char *text, struct pinfold_error *err),
		      const char *items_name, struct pinfold_settings *map)
{
	struct pinfold_nodes pairs __nodes = {};

	if (pinfold_document_pairs(reader->document, node, &pairs))
		return -1;
	for (size_t i = 0; i < pairs.count; i += 2) {
		const char *key = read_text(reader, pairs.at[i], check_key);
		struct pinfold_strv items __strv = {};

		if (!key || read_list(reader, pairs.at[i + 1], check_item, &items))
			return -1;
		if (map->count + items.count > LIST_MAX)
			return pinfold_document_fail(reader->document, pairs.at[i],
						     "there are more than %d %s", LIST_MAX,
						     items_name);
		pinfold_strv_for_each(item, &items)
			pinfold_settings_add(map, key, item);
	}
	return 0;
}

static int read_args(struct reader *reader, yaml_node_t *node)
{
	return read_lists(reader, node, check_name, check_value, "arguments",
			  &reader->policy->args);
}

static int read_carry(struct reader *reader, yaml_node_t *node)
{
	return read_lists(reader, node, check_value, check_value, "key paths",
			  &reader->policy->carried);
}

static const char *check_token(const char *text, struct pinfold_error *err __maybe_unused)
{
	const char *each = pinfold_text_starts(text, "*.") ? text : strstr(text, ".*.");
	const char *keys = each && each == strpbrk(text, ".*") ? strchr(each, '*') + 2 : text;

	return !*keys || strchr(keys, '*') ?
		       "a token is named by keys joined by dots, and only the first or the second may be '*'" :
		       NULL;
}

static int read_state(struct reader *reader, yaml_node_t *node)
{
	static const char *const keys[] = { "folders", "copy", "link", "tokens", NULL };
	struct pinfold_policy *policy = reader->policy;
	yaml_node_t *values[ARRAY_SIZE(keys)];

	if (pinfold_document_fields(reader->document, node, keys, values) ||
	    read_list(reader, values[0], check_private, &policy->state_folders) ||
	    read_map(reader, values[1], check_private, &policy->state_copies) ||
	    read_map(reader, values[2], check_private, &policy->state_links) ||
	    read_lists(reader, values[3], check_private, check_token, "key paths",
		       &policy->state_tokens))
		return -1;
	for (size_t i = 0; i < policy->state_tokens.count; i++)
		if (!pinfold_settings_find(&policy->state_copies,
					   policy->state_tokens.items[i].name))
			return pinfold_document_fail(reader->document, values[3],
						     "%.200s is not under 'copy'",
						     policy->state_tokens.items[i].name);
	return 0;
}

/* "8G", "1.5 GiB" or "512mb", all in powers of 1024. Returns 0 for anything else. */
static uint64_t parse_size(const char *text)
{
	static const char units[] = "KMGT";
	size_t digits = strspn(text, "0123456789.");
	const char *unit;
	char *end;
	double size = strtod(text, &end);

	if (!digits || end != text + digits)
		return 0;
	end += *end == ' ';
	unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
	if (unit) {
		size *= 1ULL << 10 * (unit - units + 1);
		end += end[1] == 'i' ? 2 : 1;
	}
	end += *end == 'B' || *end == 'b';
	return !*end && size < (double)INT64_MAX ? size : 0;
}

static int read_size(struct reader *reader, const yaml_node_t *node, const char *key,
		     uint64_t *size)
{
	const char *text = pinfold_document_text(reader->document, node);

	if (!text)
		return -1;
	*size = parse_size(text);
	if (*size < SIZE_MIN)
		return pinfold_document_fail(reader->document, node,
					     "%s is a size of at least 1M, such as 512M or 1.5G",
					     key);
	note_origin(reader, key, node);
	return 0;
}

static int read_pids(struct reader *reader, const yaml_node_t *node)
{
	const char *text = pinfold_document_text(reader->document, node);
	char *end;

	if (!text)
		return -1;
	reader->policy->pids_limit = strtoull(text, &end, 10);
	if (*text < '1' || *text > '9' || *end || reader->policy->pids_limit > PIDS_MAX)
		return pinfold_document_fail(reader->document, node,
					     "pids is a whole number from 1 to %d, in digits only",
					     PIDS_MAX);
	note_origin(reader, "pids", node);
	return 0;
}

static int read_limits(struct reader *reader, yaml_node_t *node)
{
	static const char *const keys[] = { "memory", "pids", "versions", NULL };
	yaml_node_t *values[ARRAY_SIZE(keys)];

	if (pinfold_document_fields(reader->document, node, keys, values) ||
	    (values[0] && read_size(reader, values[0], keys[0], &reader->policy->memory_limit)) ||
	    (values[2] && read_size(reader, values[2], keys[2], &reader->policy->versions_limit)))
		return -1;
	return values[1] ? read_pids(reader, values[1]) : 0;
}

static int read_credentials(struct reader *reader, yaml_node_t *node)
{
	return pinfold_source_read_credentials(reader->source, reader->document, node);
}

static const struct {
	const char *key;
	int (*read)(struct reader *reader, yaml_node_t *node);
} sections[] = {
	{ "version", read_version }, { "description", read_description },
	{ "extends", read_extends }, { "lift", read_lift },
	{ "files", read_files },     { "network", read_network },
	{ "exec", read_exec },	     { "env", read_env },
	{ "limits", read_limits },   { "args", read_args },
	{ "state", read_state },     { "credentials", read_credentials },
	{ "carry", read_carry },
};

int pinfold_source_read(struct pinfold_source *source, const char *text, size_t size,
			struct pinfold_error *err)
{
	struct pinfold_document document __document = {};
	struct reader reader = { source, &source->policy, &document };
	const char *keys[ARRAY_SIZE(sections) + PINFOLD_LEVELS + 1] = {};
	yaml_node_t *values[ARRAY_SIZE(keys)], **levels = values + ARRAY_SIZE(sections);

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		keys[i] = sections[i].key;
	memcpy(keys + ARRAY_SIZE(sections), pinfold_level_keys, sizeof(pinfold_level_keys));
	if ((source->shipped ? pinfold_document_load_shipped :
			       pinfold_document_load)(&document, source->path, text, size, err) ||
	    pinfold_document_fields(&document, pinfold_document_root(&document), keys, values))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		if (values[i] && sections[i].read(&reader, values[i]))
			return -1;
	for (size_t i = 0; i < PINFOLD_LEVELS; i++) {
		if (pinfold_document_choice(&document, levels[i], pinfold_level_words[i],
					    &source->levels[i]))
			return -1;
		note_origin(&reader, pinfold_level_keys[i], levels[i]);
	}
	return 0;
}

void pinfold_source_release(struct pinfold_source *source)
{
	free(source->path);
	free(source->name);
	pinfold_policy_release(&source->policy);
	pinfold_settings_release(&source->extends);
	pinfold_settings_release(&source->lift);
	pinfold_settings_release(&source->origins);
}
