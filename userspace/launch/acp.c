// SPDX-License-Identifier: GPL-2.0-or-later
/* In the Agent Client Protocol, an editor offers to read and write files and to run commands. */
#include "launch/editor.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define METHOD_NOT_FOUND (-32601)

/* These only show something to the user, or ask them. */
static const char *const harmless[] = { "session/update", "session/request_permission",
					"$/cancel_request" };

static bool withdraw(json_t *message)
{
	if (strcmp(pinfold_json_string(message, "method"), "initialize"))
		return false;
	json_object_set_new(json_object_get(message, "params"), "clientCapabilities",
			    json_pack("{s{sb sb} sb}", "fs", "readTextFile", false, "writeTextFile",
				      false, "terminal", false));
	return true;
}

/* A way to log in may name a command, for the editor to run in a terminal. */
static void drop_login_commands(json_t *result)
{
	json_t *ways = json_object_get(result, "authMethods"), *way;
	size_t i;

	json_array_foreach(ways, i, way)
		json_array_set_new(ways, i,
				   json_pack("{ss ss ss}", "id", pinfold_json_string(way, "id"),
					     "name", pinfold_json_string(way, "name"),
					     "description",
					     pinfold_json_string(way, "description")));
}

static bool admit(json_t *message)
{
	drop_login_commands(json_object_get(message, "result"));
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		if (!strcmp(pinfold_json_string(message, "method"), harmless[i]))
			return true;
	return !json_object_get(message, "method");
}

static json_t *refuse(const json_t *message, const char *why)
{
	return json_pack("{ss sO s{si ss}}", "jsonrpc", "2.0", "id", json_object_get(message, "id"),
			 "error", "code", METHOD_NOT_FOUND, "message", why);
}

const struct pinfold_editor_protocol pinfold_editor_acp = { withdraw, admit, refuse };
