// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/remote_tools.h"

#include <ctype.h>
#include <fnmatch.h>

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define ONE_OF(text, pattern) (!fnmatch("@(" pattern ")", text, FNM_EXTMATCH))

/* Any other type of tool is taken to run at the provider. */
#define LOCAL_TOOLS "custom|function|namespace|local_shell|apply_patch|tool_search*|bash_2*|text_editor_2*|computer*|memory_2*"

/* These are keys, in lower case and with no underscore. */
#define OPAQUE "inputschema|parameters|parametersjsonschema|schema|responseschema|responsejsonschema|args|arguments"
#define REMOTE "mcpservers|websearchoptions|searchparameters|plugins|webhookconfig|callbackurl"
#define ADDRESS "url|uri|imageurl|fileurl|fileuri|videourl|audiourl|serverurl"

/* Google takes a key in either of two spellings. */
static char *normalise(const char *key)
{
	char *normal = pinfold_strdup(key), *end = normal;

	for (; *key; key++)
		if (*key != '_')
			*end++ = tolower((unsigned char)*key);
	*end = '\0';
	return normal;
}

static void refuse(struct pinfold_refusal *refusal, const char *what, const char *name)
{
	pinfold_refuse(
		refusal, 403, PINFOLD_RULE_REMOTE_TOOLS,
		"it asks the model's provider to %s ('%.60s'), and the policy says 'remote_tools: forbid'",
		what, name);
}

static void judge_tool(json_t *tool, struct pinfold_refusal *refusal)
{
	const char *type = pinfold_json_string(tool, "type"), *key;
	json_t *value;

	if (*type && !ONE_OF(type, LOCAL_TOOLS))
		refuse(refusal, "run a tool", type);
	if (*type || json_object_get(tool, "input_schema"))
		return;
	json_object_foreach(tool, key, value) {
		char *normal __free = normalise(key);

		if (strcmp(normal, "functiondeclarations"))
			refuse(refusal, "run a tool", key);
	}
}

static bool is_empty(const json_t *value)
{
	return json_is_null(value) || (json_is_array(value) && !json_array_size(value));
}

/* What the agent's own tools take and return is only text to the provider. */
static bool is_opaque(const json_t *parent, const char *key, const json_t *value)
{
	const char *type = pinfold_json_string(parent, "type");

	return ONE_OF(key, OPAQUE) || (!strcmp(key, "input") && !strcmp(type, "tool_use")) ||
	       (!strcmp(key, "response") && json_object_get(parent, "name") && !*type &&
		json_is_object(value));
}

static void judge(json_t *value, int depth, struct pinfold_refusal *refusal)
{
	json_t *member, *tool;
	const char *key;
	size_t i;

	json_array_foreach(value, i, member)
		judge(member, depth + 1, refusal);
	json_object_foreach(value, key, member) {
		char *normal __free = normalise(key);

		if (ONE_OF(normal, REMOTE) && !is_empty(member))
			refuse(refusal, "call a server", key);
		if (ONE_OF(normal, ADDRESS) && json_is_string(member) &&
		    !pinfold_text_starts(json_string_value(member), "data:"))
			refuse(refusal, "fetch a URL", key);
		/* Google also takes one tool in place of a list. */
		if (!strcmp(normal, "tools")) {
			json_array_foreach(member, i, tool)
				judge_tool(tool, refusal);
			judge_tool(member, refusal);
		}
		if (!depth || !is_opaque(value, normal, member))
			judge(member, depth + 1, refusal);
	}
}

void pinfold_remote_tools_judge(struct pinfold_span body, struct pinfold_refusal *refusal)
{
	json_auto_t *json =
		json_loadb(body.at, body.length,
			   JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);

	if (!json && body.length)
		pinfold_refuse(
			refusal, 403, PINFOLD_RULE_REMOTE_TOOLS,
			"its body isn't plain JSON, so it can't be checked for 'remote_tools: forbid'");
	judge(json, 0, refusal);
}
