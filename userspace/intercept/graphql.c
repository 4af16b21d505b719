// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/graphql.h"

#include "intercept/graphql_syntax.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

/* The fields that lead from a repository to its pull requests and issues, and to nothing else. */
static const char *const inner[] = { "pullRequest", "issue", "issueOrPullRequest", "pullRequests",
				     "nodes" };
#define SINGLE_OBJECTS 3

struct request {
	const json_t *credential, *known, *variables;
	struct pinfold_refusal *refusal;
};

static int index_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(inner); i++)
		if (!strcmp(inner[i], name))
			return i;
	return -1;
}

static char *key_of(const char *id)
{
	return pinfold_format("node %s", id);
}

static const json_t *resolve(const struct request *request, const json_t *value)
{
	const char *variable = json_string_value(json_object_get(value, "$"));

	return variable ? json_object_get(request->variables, variable) : value;
}

static const char *argument(const struct request *request, const json_t *field, const char *name)
{
	return json_string_value(resolve(request, json_object_get(json_object_get(field, "arguments"), name))) ?:
		       "";
}

/* Whether an alias could pass off other data as an ID that is learnt. */
static bool has_disguise(const json_t *parent)
{
	json_t *field;
	size_t i;

	json_array_foreach(json_object_get(parent, "fields"), i, field) {
		const char *key = pinfold_json_string(field, "key"),
			   *name = pinfold_json_string(field, "name");
		bool both_single = (unsigned int)index_of(key) < SINGLE_OBJECTS &&
				   (unsigned int)index_of(name) < SINGLE_OBJECTS;

		if ((strcmp(key, name) && !both_single &&
		     (index_of(key) >= 0 || !strcmp(key, "id"))) ||
		    has_disguise(field))
			return true;
	}
	return false;
}

static bool is_own_repository(const struct request *request, const json_t *field)
{
	char *path __free = pinfold_format("%s/%s", argument(request, field, "owner"),
					   argument(request, field, "name"));

	pinfold_json_for_each_string(own, json_object_get(request->credential, "own"))
		if (!strcasecmp(own, path))
			return !strcmp(pinfold_json_string(field, "name"), "repository");
	return false;
}

static void judge_mutation(const struct request *request, const json_t *field)
{
	const json_t *written = json_object_get(json_object_get(field, "arguments"), "input");
	const json_t *input = resolve(request, written);
	const char *name = pinfold_json_string(field, "name");
	const char *rule = pinfold_json_string(request->credential, "name");

	pinfold_json_for_each_string(allowed, json_object_get(request->credential, "graphql")) {
		const json_t *id;
		char *key __free = NULL;

		if (!pinfold_text_starts(allowed, name) || allowed[strlen(name)] != '.')
			continue;
		id = json_object_get(input, allowed + strlen(name) + 1);
		key = key_of(json_string_value(input == written ? resolve(request, id) : id) ?: "");
		if (!json_object_get(request->known, key))
			pinfold_refuse(
				request->refusal, 403, rule,
				"%s is allowed only on what this run has looked up in the workspace's repository",
				name);
		return;
	}
	pinfold_refuse(request->refusal, 403, rule,
		       "the credential's 'graphql' doesn't name the mutation %.80s", name);
}

/* Adds the keys to learn from to @keys. Returns false if another field could have such a key too. */
static bool judge_operation(const struct request *request, const json_t *operation, json_t *keys)
{
	const char *type = pinfold_json_string(operation, "type");
	json_auto_t *seen = pinfold_must(json_object());
	bool mutates = strcmp(type, "query"), is_plain = true;
	json_t *field;
	size_t i;

	json_array_foreach(json_object_get(operation, "fields"), i, field) {
		const char *key = pinfold_json_string(field, "key");

		is_plain &= strcmp(key, "...") && !json_object_get(seen, key);
		json_object_set_new(seen, key, json_true());
		if (mutates)
			judge_mutation(request, field);
		if (mutates || is_own_repository(request, field))
			json_array_append_new(keys, json_string(key));
	}
	return is_plain;
}

json_t *pinfold_graphql_judge(const json_t *credential, const json_t *known,
			      struct pinfold_span body, struct pinfold_refusal *refusal)
{
	json_auto_t *json = json_loadb(body.at, body.length, JSON_REJECT_DUPLICATES, NULL);
	json_auto_t *definitions = NULL, *keys = pinfold_must(json_array());
	struct request request = { credential, known, NULL, refusal };
	size_t i, operations = 0;
	bool can_learn = true;
	json_t *definition, *name;
	const char *query;

	if (!json_unpack(json, "{ss s?o s?o !}", "query", &query, "variables", &request.variables,
			 "operationName", &name))
		definitions = pinfold_graphql_parse(query);
	if (!definitions)
		pinfold_refuse(refusal, 400, PINFOLD_RULE_MALFORMED,
			       "it isn't one well-formed GraphQL request, or has a block string");
	json_array_foreach(definitions, i, definition) {
		can_learn &= !has_disguise(definition);
		if (!strcmp(pinfold_json_string(definition, "type"), "fragment"))
			continue;
		can_learn &= judge_operation(&request, definition, keys);
		operations++;
	}
	return can_learn && operations == 1 && json_array_size(keys) ? json_incref(keys) : NULL;
}

static void collect(const json_t *value, json_t *known)
{
	const char *id = pinfold_json_string(value, "id");
	char *key __free = key_of(id);

	if (*id)
		json_object_set_new(known, key, json_true());
	for (size_t i = 0; i < json_array_size(value); i++)
		collect(json_array_get(value, i), known);
	for (size_t i = 0; json_is_object(value) && i < ARRAY_SIZE(inner); i++)
		collect(json_object_get(value, inner[i]), known);
}

void pinfold_graphql_learn(const json_t *keys, struct pinfold_span reply, json_t *known)
{
	json_auto_t *json = json_loadb(reply.at, reply.length, 0, NULL);

	pinfold_json_for_each_string(key, keys)
		collect(json_object_get(json_object_get(json, "data"), key), known);
}
