// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/carried_tokens.h"

#include <ctype.h>
#include <fnmatch.h>

#include "credentials/login_file.h"
#include "credentials/sources.h"
#include "util/alloc.h"
#include "util/credential.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define SECRET_BYTES_MIN 8

/* Where a server's settings spell out what it is sent or started with. */
static const char *const header_keys[] = { "headers", "http_headers" };

void pinfold_carried_leave(const struct pinfold_carried_file *file, const char *key_path,
			   const char *why)
{
	const char *name = key_path;

	/* The last key that isn't an index. */
	for (const char *dot = key_path; (dot = strchr(dot, '.')); dot++)
		if (!isdigit((unsigned char)dot[1]))
			name = dot + 1;
	pinfold_carrier_leave(file->carrier, name, why);
}

/* The name in "${NAME}" or "${NAME:-default}", wherever @value has that; or NULL. */
static char *variable_in(const char *value)
{
	const char *name = strstr(value, "${");

	return name ? pinfold_strndup(name + 2, strspn(name + 2, PINFOLD_ALNUM "_")) : NULL;
}

static void ask_for(const struct pinfold_carried_file *file, const char *key_path,
		    const char *variable)
{
	char *why __free = pinfold_format("it needs --secret %s", variable);

	if (getenv(variable) && !pinfold_strv_matches(&file->policy->env_keep, variable, 0) &&
	    !pinfold_strv_contains(&file->policy->env_secret, variable))
		pinfold_carried_leave(file, key_path, why);
}

void pinfold_carried_check_variable(const struct pinfold_carried_file *file, const char *key_path,
				    const char *value)
{
	char *variable __free = variable_in(value);

	if (variable)
		ask_for(file, key_path, variable);
}

/*
 * Takes over @source, which says where the value lies. A preset may lend the same variable under
 * rules of its own, so this is an entry apart. One with no @host is only hidden.
 */
static void add_credential(const struct pinfold_carried_file *file, const char *host,
			   const char *header, json_t *source)
{
	json_t *credential = json_pack("{ss sb s[s*] s[s]}", "name", PINFOLD_CARRIED_RULE,
				       "optional", true, "hosts", host, "header", header);

	json_object_update_new(credential, source);
	file->policy->credentials = file->policy->credentials ?: pinfold_must(json_array());
	json_array_append_new(file->policy->credentials, credential);
}

static bool is_secret_name(const char *name)
{
	return !fnmatch("*@(auth|token|key|secret|passw)*", name, FNM_EXTMATCH | FNM_CASEFOLD);
}

/*
 * In a header, the name is enough. In "env" it may also be that of a switch or a number, as USE_AUTH
 * and MAX_TOKENS are, or of the path of a key's file.
 */
static bool is_secret(const char *key, const char *name, const char *value)
{
	bool may_be = strcmp(key, "env") ||
		      (strlen(value) >= SECRET_BYTES_MIN && !strchr("/~", *value));

	return pinfold_credential_in(value) || (is_secret_name(name) && may_be);
}

static void add_variable(const struct pinfold_carried_file *file, const char *key_path,
			 const char *host, const char *header, const char *variable)
{
	if (!variable || !*variable || pinfold_strv_matches(&file->policy->env_keep, variable, 0))
		return;
	if (host && is_secret_name(header))
		add_credential(file, host, header, json_pack("{ss}", "env", variable));
	else
		ask_for(file, key_path, variable);
}

/* Takes the secrets that the object at @key of @server spells out. */
static void add_written(const struct pinfold_carried_file *file, const char *key_path,
			const char *host, json_t *server, const char *key)
{
	char *within __free = pinfold_login_key_path(key_path, key);
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(server, key), name, value) {
		const char *text = json_string_value(value);
		char *place __free = pinfold_login_key_path(within, name);

		if (!text || strstr(text, "${") || !is_secret(key, name, text) ||
		    (!host && pinfold_strv_contains(file->in_use, text)))
			continue;
		/* An agent may rewrite a JSON file during the run, and the proxy follows a login. */
		add_credential(file, host, name,
			       pinfold_text_ends(file->path, ".toml") ?
				       json_pack("{ss ss}", "file", file->written, "key", place) :
				       json_pack("{s{ss ss}}", "login", "file", file->written,
						 "key", place));
	}
}

void pinfold_carried_lend(const struct pinfold_carried_file *file, const char *key_path,
			  const char *host, json_t *server)
{
	const char *name;
	json_t *value;

	add_variable(file, key_path, host, "Authorization",
		     pinfold_json_string(server, "bearer_token_env_var"));
	json_object_foreach(json_object_get(server, "env_http_headers"), name, value)
		add_variable(file, key_path, host, name, json_string_value(value));
	json_object_foreach(json_object_get(server, "headers"), name, value) {
		char *variable __free = variable_in(json_string_value(value) ?: "");

		add_variable(file, key_path, host, name, variable);
	}
	for (size_t i = 0; host && i < ARRAY_SIZE(header_keys); i++)
		add_written(file, key_path, host, server, header_keys[i]);
}

void pinfold_carried_hide_headers(const struct pinfold_carried_file *file, const char *key_path,
				  json_t *server)
{
	size_t before = json_array_size(file->policy->credentials);

	for (size_t i = 0; i < ARRAY_SIZE(header_keys); i++)
		add_written(file, key_path, NULL, server, header_keys[i]);
	if (json_array_size(file->policy->credentials) > before)
		pinfold_carried_leave(file, key_path, "its token needs its URL beside it");
}

void pinfold_carried_hide_unused(const struct pinfold_carried_file *file, const char *key_path,
				 json_t *value)
{
	bool lists_servers = pinfold_text_ends(key_path, "mcpServers") ||
			     pinfold_text_ends(key_path, "mcp_servers");
	const char *key;
	json_t *member;

	json_object_foreach(value, key, member) {
		char *inner __free = json_is_object(member) ?
					     pinfold_login_key_path(key_path, key) :
					     NULL;

		if (!inner)
			continue;
		if (!lists_servers) {
			pinfold_carried_hide_unused(file, inner, member);
		} else if (!pinfold_strv_contains(file->in_use, inner)) {
			add_written(file, inner, NULL, member, "env");
			for (size_t i = 0; i < ARRAY_SIZE(header_keys); i++)
				add_written(file, inner, NULL, member, header_keys[i]);
		}
	}
}

/* Gemini CLI loads only the nearest such file. */
static bool project_has_dotenv(const struct pinfold_facts *facts)
{
	static const char *const places[] = { "$WORKSPACE/.env", "$WORKSPACE/.gemini/.env",
					      "$REPOSITORY/.env", "$REPOSITORY/.gemini/.env" };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char *path __free = pinfold_facts_substitute(facts, places[i]);

		if (path && !access(path, F_OK))
			return true;
	}
	return false;
}

void pinfold_carried_set_variables(const struct pinfold_carried_file *file, json_t *variables)
{
	struct pinfold_policy *policy = file->policy;
	bool is_closed = false;
	json_t *member;
	const char *name;
	size_t i;

	json_array_foreach(policy->credentials, i, member)
		if (!strcmp(pinfold_json_string(member, "file"), file->written))
			is_closed |= !json_object_del(variables,
						      pinfold_json_string(member, "env"));
	if (!is_closed || project_has_dotenv(&file->carrier->context->facts))
		return;
	json_object_foreach(variables, name, member) {
		char *line __free = pinfold_format("%s=%s", name, json_string_value(member));
		char *value __free = pinfold_facts_escape(json_string_value(member));

		if (pinfold_credential_in(line))
			pinfold_carrier_leave(file->carrier, name, "export it, and add --secret");
		else if (!pinfold_settings_find(&policy->env_set, name) &&
			 !(getenv(name) && pinfold_strv_matches(&policy->env_keep, name, 0)))
			pinfold_settings_add(&policy->env_set, name, value);
	}
}
