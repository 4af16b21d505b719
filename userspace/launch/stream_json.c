// SPDX-License-Identifier: GPL-2.0-or-later
/* In Claude Code's stream-json, an editor offers MCP servers, hooks and tokens of its own. */
#include "launch/editor.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

static const char *const offers[] = { "hooks", "sdkMcpServers", "sdkMcpServerConfigs",
				      "sdkMcpServerManifests" };
/* These requests only ask the user. */
static const char *const harmless[] = { "can_use_tool", "elicitation", "request_user_dialog" };

static bool withdraw(json_t *message)
{
	json_t *request = json_object_get(message, "request");

	if (strcmp(pinfold_json_string(request, "subtype"), "initialize"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(offers); i++)
		json_object_del(request, offers[i]);
	return true;
}

static bool admit(json_t *message)
{
	const char *type = json_string_value(json_object_get(message, "type"));
	const char *subtype = pinfold_json_string(json_object_get(message, "request"), "subtype");

	/* A mirrored transcript is for the editor to save. */
	if (!type || !strcmp(type, "transcript_mirror"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		if (!strcmp(subtype, harmless[i]))
			return true;
	return strcmp(type, "control_request");
}

static json_t *refuse(const json_t *message, const char *why)
{
	return json_pack("{ss s{ss sO ss}}", "type", "control_response", "response", "subtype",
			 "error", "request_id", json_object_get(message, "request_id"), "error",
			 why);
}

const struct pinfold_editor_protocol pinfold_editor_stream_json = { withdraw, admit, refuse };
