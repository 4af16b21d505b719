// SPDX-License-Identifier: GPL-2.0-or-later
/* The rulebook as JSON, from which the recorder names the rule behind each record. */
#include <string.h>

#include "rules/rulebook.h"
#include "util/alloc.h"
#include "util/json.h"

static const struct {
	const char *key;
	size_t offset;
} lists[] = {
	{ "paths", offsetof(struct pinfold_rule, paths) },
	{ "except", offsetof(struct pinfold_rule, except) },
	{ "skip", offsetof(struct pinfold_rule, skip) },
	{ "frozen", offsetof(struct pinfold_rule, locked) },
	{ "mutable", offsetof(struct pinfold_rule, mutable) },
};

static struct pinfold_strv *list_of(struct pinfold_rule *rule, size_t index)
{
	return (void *)((char *)rule + lists[index].offset);
}

static json_t *pack_rule(struct pinfold_rule *rule)
{
	json_t *json = pinfold_must(json_pack("{s:o, s:s, s:o}", "name",
					      pinfold_json_from_bytes(rule->name), "kind",
					      pinfold_rule_kind_name(rule->kind), "reason",
					      pinfold_json_from_bytes(rule->reason)));

	if (rule->quiet)
		json_object_set_new(json, "quiet", json_true());
	if (rule->files_only)
		json_object_set_new(json, "files_only", json_true());
	if (rule->exact_case)
		json_object_set_new(json, "exact_case", json_true());
	if (rule->movable)
		json_object_set_new(json, "movable", json_true());
	if (rule->public)
		json_object_set_new(json, "public", json_true());
	if (rule->format)
		json_object_set_new(json, "format",
				    json_string(pinfold_guard_format_name(rule->format)));
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		const struct pinfold_strv *list = list_of(rule, i);
		json_t *array;

		if (!list->count)
			continue;
		array = pinfold_must(json_array());
		for (size_t j = 0; j < list->count; j++)
			json_array_append_new(array, pinfold_json_from_bytes(list->items[j]));
		json_object_set_new(json, lists[i].key, array);
	}
	return json;
}

json_t *pinfold_rulebook_to_json(const struct pinfold_rulebook *book)
{
	json_t *json = pinfold_must(json_array());

	for (size_t i = 0; i < book->count; i++)
		json_array_append_new(json, pack_rule(book->rules[i]));
	return json;
}

static bool unpack_list(struct pinfold_strv *list, const json_t *json)
{
	for (size_t i = 0; i < json_array_size(json); i++) {
		char *text = pinfold_json_to_bytes(json_array_get(json, i));

		if (!text)
			return false;
		pinfold_strv_take(list, text);
	}
	return !json || json_is_array(json);
}

static bool unpack_rule(struct pinfold_rulebook *book, const json_t *json)
{
	const char *kind_name = pinfold_json_string(json, "kind");
	const char *format_name = json_string_value(json_object_get(json, "format")) ?: "none";
	char *name __free = pinfold_json_to_bytes(json_object_get(json, "name"));
	char *reason __free = pinfold_json_to_bytes(json_object_get(json, "reason"));
	enum pinfold_guard_format format = 0;
	enum pinfold_rule_kind kind = 0;
	struct pinfold_rule *rule;

	while (kind < PINFOLD_RULE_KINDS && strcmp(pinfold_rule_kind_name(kind), kind_name))
		kind++;
	while (format < PINFOLD_GUARD_FORMATS &&
	       strcmp(pinfold_guard_format_name(format), format_name))
		format++;
	if (!name || kind == PINFOLD_RULE_KINDS || format == PINFOLD_GUARD_FORMATS)
		return false;

	rule = pinfold_rulebook_add(book, kind, name, reason);
	rule->quiet = json_is_true(json_object_get(json, "quiet"));
	rule->files_only = json_is_true(json_object_get(json, "files_only"));
	rule->exact_case = json_is_true(json_object_get(json, "exact_case"));
	rule->movable = json_is_true(json_object_get(json, "movable"));
	rule->public = kind == PINFOLD_RULE_WRITE && json_is_true(json_object_get(json, "public"));
	rule->format = format;
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (!unpack_list(list_of(rule, i), json_object_get(json, lists[i].key)))
			return false;
	return true;
}

int pinfold_rulebook_from_json(struct pinfold_rulebook *book, const json_t *json,
			       struct pinfold_error *err)
{
	if (!json_is_array(json))
		return pinfold_error_set(err, "the rulebook is not a list");
	for (size_t i = 0; i < json_array_size(json); i++) {
		if (!unpack_rule(book, json_array_get(json, i))) {
			pinfold_rulebook_release(book);
			return pinfold_error_set(err, "rule %zu of the rulebook is malformed",
						 i + 1);
		}
	}
	return 0;
}
