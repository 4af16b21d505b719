// SPDX-License-Identifier: GPL-2.0-or-later
/* The lists of a policy file whose entries become named rules. */
#include <ctype.h>
#include <string.h>

#include "reader/limits.h"
#include "rules/pattern.h"
#include "reader/source.h"
#include "util/alloc.h"

#define NAME_LENGTH_MAX 100
#define REASON_LENGTH_MAX 400
#define PATTERN_BYTES_MAX (2 * PINFOLD_POLICY_BYTES_MAX)

enum field {
	NAME,
	PATHS,
	NAMES,
	EXCEPT,
	SKIP,
	REASON,
	QUIET,
	TYPE,
	CASE,
	EXTRA,
	FIELDS = EXTRA + 4
};

enum type {
	TYPE_ANY,
	TYPE_FILE,
	TYPE_FOLDER,
};

#define COMMON_KEYS "name", "paths", "names", "except", "skip", "reason", "quiet", "type", "case"

static const char *const usual_keys[] = { COMMON_KEYS, NULL };
static const char *const write_keys[] = { COMMON_KEYS, "public", NULL };
static const char *const hold_keys[] = { COMMON_KEYS, "programs", NULL };
static const char *const plain_keys[] = { COMMON_KEYS, "hold", NULL };
static const char *const protect_keys[] = { COMMON_KEYS, "hold", "readable", "movable", NULL };
static const char *const guard_keys[] = {
	COMMON_KEYS, "hold", "format", "frozen", "mutable", NULL
};

static int count_patterns(struct pinfold_source *source, struct pinfold_document *document,
			  const yaml_node_t *node, size_t count, size_t length)
{
	source->patterns += count;
	source->pattern_bytes += count * length;
	if (source->patterns > PINFOLD_POLICY_PATTERNS_MAX)
		return pinfold_document_fail(document, node,
					     "too many rules: the limit is %d paths and hosts",
					     PINFOLD_POLICY_PATTERNS_MAX);
	if (source->pattern_bytes > PATTERN_BYTES_MAX)
		return pinfold_document_fail(
			document, node,
			"with braces and aliases expanded, the rules are larger than 2 MiB");
	return 0;
}

static int read_pattern(struct pinfold_source *source, struct pinfold_document *document,
			const yaml_node_t *node, enum pinfold_rule_kind kind,
			struct pinfold_strv *patterns)
{
	const char *text = pinfold_document_text(document, node);
	size_t before = patterns->count;

	if (!text)
		return -1;
	if (pinfold_pattern_parse(text, kind, patterns, document->err))
		return pinfold_document_fail(document, node, "%s", document->err->text);
	return count_patterns(source, document, node, patterns->count - before, strlen(text));
}

static int read_patterns(struct pinfold_source *source, struct pinfold_document *document,
			 yaml_node_t *node, enum pinfold_rule_kind kind,
			 struct pinfold_strv *patterns)
{
	struct pinfold_nodes items __nodes = {};

	if (pinfold_document_items(document, node, &items))
		return -1;
	for (size_t i = 0; i < items.count; i++)
		if (read_pattern(source, document, items.at[i], kind, patterns))
			return -1;
	return 0;
}

/* Puts each of the names at @node beneath each of the rule's paths, in place of those. */
static int read_names(struct pinfold_source *source, struct pinfold_document *document,
		      yaml_node_t *node, struct pinfold_rule *rule)
{
	struct pinfold_strv folders __strv = {}, names __strv = {};

	if (!node)
		return 0;
	if (read_patterns(source, document, node, rule->kind, &names))
		return -1;
	if (!names.count)
		return pinfold_document_fail(document, node, "'names' is empty");
	folders = rule->paths;
	rule->paths = (struct pinfold_strv){};
	pinfold_strv_for_each(name, &names) {
		if (!pinfold_pattern_is_name(name))
			return pinfold_document_fail(document, node,
						     "'%.200s' is a path; 'names' takes names",
						     name);
		pinfold_strv_for_each(folder, &folders) {
			if (count_patterns(source, document, node, 1,
					   strlen(folder) + strlen(name)))
				return -1;
			pinfold_strv_take(&rule->paths, pinfold_format("%s/%s", folder, name));
		}
	}
	return 0;
}

static bool is_name(const char *text)
{
	for (; *text; text++)
		if (isascii(*text) && !isalnum(*text) && !strchr("-_.: ", *text))
			return false;
	return true;
}

char *pinfold_source_read_name(const struct pinfold_source *source,
			       const struct pinfold_document *document, const yaml_node_t *node,
			       const char *usual)
{
	const char *name = node ? pinfold_document_text(document, node) : usual;

	if (!name)
		return NULL;
	if (!*name || !is_name(name) || strlen(name) > NAME_LENGTH_MAX) {
		pinfold_document_fail(
			document, node,
			"a rule's name is 1 to %d letters, digits, spaces, '-', '_' or dots",
			NAME_LENGTH_MAX);
		return NULL;
	}
	return strchr(name, ':') ? pinfold_strdup(name) :
				   pinfold_format("%s:%s", source->name, name);
}

static struct pinfold_rule *add_rule(struct pinfold_source *source,
				     struct pinfold_document *document, const yaml_node_t *node,
				     const yaml_node_t *name_node, enum pinfold_rule_kind kind)
{
	char *name __free = pinfold_source_read_name(source, document, name_node,
						     pinfold_rule_kind_name(kind));
	struct pinfold_rule *rule;

	if (!name)
		return NULL;
	rule = pinfold_rulebook_add(&source->policy.rules, kind, name, NULL);
	rule->origin = pinfold_document_origin(document, node);
	rule->readable = kind == PINFOLD_RULE_PROTECT && !source->shipped;
	return rule;
}

static int read_reason(const struct pinfold_document *document, const yaml_node_t *node,
		       struct pinfold_rule *rule)
{
	const char *text = node ? pinfold_document_text(document, node) : "";
	size_t length;

	if (!text)
		return -1;
	/* A folded block ends in a line break. */
	for (length = strlen(text); length && text[length - 1] == '\n';)
		length--;
	if (length > REASON_LENGTH_MAX)
		return pinfold_document_fail(document, node, "a reason has at most %d bytes",
					     REASON_LENGTH_MAX);
	if (length) {
		free(rule->reason);
		rule->reason = pinfold_strndup(text, length);
		for (char *at = rule->reason; (at = strchr(at, '\n'));)
			*at = ' ';
	}
	return 0;
}

static int read_key_paths(struct pinfold_source *source, struct pinfold_document *document,
			  yaml_node_t *node, struct pinfold_strv *paths)
{
	struct pinfold_nodes items __nodes = {};

	if (pinfold_document_items(document, node, &items))
		return -1;
	for (size_t i = 0; i < items.count; i++) {
		const char *text = pinfold_document_text(document, items.at[i]);

		if (!text || count_patterns(source, document, items.at[i], 1, strlen(text)))
			return -1;
		if (!*text || *text == '.' || strstr(text, "..") || text[strlen(text) - 1] == '.')
			return pinfold_document_fail(
				document, items.at[i],
				"a key path is keys joined by dots, as in projects.*.mcpServers");
		pinfold_strv_add(paths, text);
	}
	return 0;
}

static int read_programs(struct pinfold_source *source, struct pinfold_document *document,
			 yaml_node_t *node, struct pinfold_strv *programs)
{
	struct pinfold_nodes items __nodes = {};

	if (pinfold_document_items(document, node, &items))
		return -1;
	if (node && !items.count)
		return pinfold_document_fail(document, node,
					     "'programs' is empty; leave it out for any program");
	for (size_t i = 0; i < items.count; i++) {
		const char *text = pinfold_document_text(document, items.at[i]);

		if (!text || count_patterns(source, document, items.at[i], 1, strlen(text)))
			return -1;
		if (!*text || strchr(text, '/'))
			return pinfold_document_fail(document, items.at[i],
						     "'programs' takes names, such as git");
		pinfold_strv_add(programs, text);
	}
	return 0;
}

static int read_guard(struct pinfold_source *source, struct pinfold_document *document,
		      const yaml_node_t *node, yaml_node_t **fields, struct pinfold_rule *rule)
{
	const char *formats[PINFOLD_GUARD_FORMATS] = {};
	int format = -1;

	for (int i = 1; i < PINFOLD_GUARD_FORMATS; i++)
		formats[i - 1] = pinfold_guard_format_name(i);
	if (pinfold_document_choice(document, fields[0], formats, &format) ||
	    read_key_paths(source, document, fields[1], &rule->locked) ||
	    read_key_paths(source, document, fields[2], &rule->mutable))
		return -1;
	rule->format = format + 1;
	rule->files_only = !rule->folders_only;
	if (!rule->format)
		return pinfold_document_fail(
			document, node, "a guard needs a 'format', such as json or git-config");
	if (rule->format == PINFOLD_GUARD_JSON && !rule->locked.count)
		return pinfold_document_fail(
			document, node,
			"a json guard needs 'frozen': the key paths that must not change");
	return 0;
}

static int read_entry(struct pinfold_source *source, struct pinfold_document *document,
		      yaml_node_t *node, enum pinfold_rule_kind kind)
{
	static const char *const types[] = { "any", "file", "folder", NULL };
	static const char *const cases[] = { "any", "exact", NULL };
	const char *const *keys = usual_keys;
	yaml_node_t *fields[FIELDS] = {};
	struct pinfold_rule *rule;
	int type = TYPE_ANY, exact = 0;
	bool holds = true;

	if (kind == PINFOLD_RULE_WRITE)
		keys = write_keys;
	if (kind == PINFOLD_RULE_HOLD)
		keys = hold_keys;
	if (kind == PINFOLD_RULE_PLAIN)
		keys = plain_keys;
	if (kind == PINFOLD_RULE_PROTECT)
		keys = protect_keys;
	if (kind == PINFOLD_RULE_GUARD)
		keys = guard_keys;
	if (pinfold_document_fields(document, node, keys, fields))
		return -1;
	rule = add_rule(source, document, node, fields[NAME], kind);
	if (!rule || read_patterns(source, document, fields[PATHS], kind, &rule->paths) ||
	    read_names(source, document, fields[NAMES], rule) ||
	    read_patterns(source, document, fields[EXCEPT], kind, &rule->except) ||
	    read_patterns(source, document, fields[SKIP], kind, &rule->skip) ||
	    read_reason(document, fields[REASON], rule) ||
	    pinfold_document_boolean(document, fields[QUIET], &rule->quiet) ||
	    pinfold_document_choice(document, fields[TYPE], types, &type) ||
	    pinfold_document_choice(document, fields[CASE], cases, &exact))
		return -1;
	if (!rule->paths.count)
		return pinfold_document_fail(document, node, "this entry has no 'paths'");
	if (exact && kind != PINFOLD_RULE_GUARD && kind != PINFOLD_RULE_PROTECT)
		return pinfold_document_fail(document, fields[CASE],
					     "only 'protect' and 'guard' take 'case: exact'");
	rule->files_only = type == TYPE_FILE;
	rule->folders_only = type == TYPE_FOLDER;
	rule->exact_case = exact;
	if (kind == PINFOLD_RULE_WRITE)
		return pinfold_document_boolean(document, fields[EXTRA], &rule->public);
	if (kind == PINFOLD_RULE_HOLD)
		return read_programs(source, document, fields[EXTRA], &rule->programs);
	if (pinfold_document_boolean(document, fields[EXTRA], &holds))
		return -1;
	rule->never_held = !holds;
	if (kind == PINFOLD_RULE_GUARD)
		return read_guard(source, document, node, fields + EXTRA + 1, rule);
	return pinfold_document_boolean(document, fields[EXTRA + 1], &rule->readable) ?:
		       pinfold_document_boolean(document, fields[EXTRA + 2], &rule->movable);
}

int pinfold_source_read_rules(struct pinfold_source *source, struct pinfold_document *document,
			      yaml_node_t *node, enum pinfold_rule_kind kind)
{
	struct pinfold_nodes items __nodes = {};
	struct pinfold_rule *plain = NULL;

	if (pinfold_document_items(document, node, &items))
		return -1;
	for (size_t i = 0; i < items.count; i++) {
		yaml_node_t *item = items.at[i];

		if (item->type == YAML_MAPPING_NODE) {
			if (read_entry(source, document, item, kind))
				return -1;
			continue;
		}
		if (kind == PINFOLD_RULE_GUARD)
			return pinfold_document_fail(
				document, item,
				"a guard is an entry, such as {paths: [package.json], format: json, frozen: [scripts]}");
		/* A socket can be refused later, and the message should point at the right one. */
		if (!plain || kind == PINFOLD_RULE_SOCKET)
			plain = add_rule(source, document, item, NULL, kind);
		if (read_pattern(source, document, item, kind, &plain->paths))
			return -1;
	}
	return 0;
}

static int read_host(struct pinfold_source *source, struct pinfold_document *document,
		     const yaml_node_t *node, const char *name, struct pinfold_hosts *hosts)
{
	const char *text = pinfold_document_text(document, node), *fault;

	if (!text || count_patterns(source, document, node, 1, strlen(text)))
		return -1;
	if (hosts == &source->policy.lasting && !strcmp(text, "model")) {
		source->policy.lasting_model = true;
		return 0;
	}
	fault = pinfold_hosts_add(hosts, name, text);
	return fault ? pinfold_document_fail(document, node, "bad host '%.300s': %s", text, fault) :
		       0;
}

int pinfold_source_read_hosts(struct pinfold_source *source, struct pinfold_document *document,
			      yaml_node_t *node, const char *key, struct pinfold_hosts *hosts)
{
	static const char *const keys[] = { "name", "hosts", NULL };
	struct pinfold_nodes entries __nodes = {};

	if (pinfold_document_items(document, node, &entries))
		return -1;
	for (size_t i = 0; i < entries.count; i++) {
		yaml_node_t *fields[] = { NULL, entries.at[i] };
		struct pinfold_nodes items __nodes = {};
		char *name __free = NULL;

		if (entries.at[i]->type == YAML_MAPPING_NODE &&
		    pinfold_document_fields(document, entries.at[i], keys, fields))
			return -1;
		name = pinfold_source_read_name(source, document, fields[0], key);
		if (!name || pinfold_document_items(document, fields[1], &items))
			return -1;
		if (!items.count)
			return pinfold_document_fail(document, entries.at[i],
						     "this entry has no 'hosts'");
		for (size_t j = 0; j < items.count; j++)
			if (read_host(source, document, items.at[j], name, hosts))
				return -1;
	}
	return 0;
}
