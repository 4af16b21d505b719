// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/registry_logins.h"

#include <ctype.h>
#include <event2/http.h>

#include "credentials/sources.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"

#define NPMRC_BYTES_MAX (1 << 20)
#define GAP "[[:space:]]*"
#define YARN_TOKEN "npmAuthToken: *[\"']?" WORD
#define NEXT_LINE " *[[:cntrl:]]+\\1" /* at the same indentation */
#define WORD "([^[:space:]\"']+)"

static char *as_regex(const char *text)
{
	struct pinfold_buffer out = {};

	for (; *text; text++)
		pinfold_buffer_printf(&out, strchr("\\.[()*+?|^$", *text) ? "\\%c" : "%c", *text);
	return pinfold_buffer_take(&out);
}

static char *name_variable(const char *before, const char *text, const char *after)
{
	char *name = pinfold_format("%s%s%s", before, text, after);

	for (char *at = name; *at; at++)
		*at = isalnum((unsigned char)*at) ? toupper((unsigned char)*at) : '_';
	return name;
}

/* Returns a new credential that lies in the file @path, or NULL unless it is there now. */
static json_t *find_in(const struct pinfold_facts *facts, const char *path, const char *expression,
		       char **value)
{
	char *file __free = pinfold_facts_escape(path), *found __free = NULL;
	json_auto_t *credential = json_pack("{ss ss}", "file", file, "match", expression);

	if (strchr(expression, '{') || !credential ||
	    pinfold_source_find_value(credential, facts, value ?: &found,
				      &(struct pinfold_error){}))
		return NULL;
	return json_incref(credential);
}

/* Takes over @source, which may be NULL. It is optional, so that a logout stops no run. */
static void add(struct pinfold_registries *found, const char *name, const char *server,
		json_t *source, json_t *allow)
{
	json_auto_t *credential = json_pack("{ss s[s] so sb}", "name", name, "hosts", server,
					    "allow", allow, "optional", true);

	if (json_object_update_new(credential, source) || pinfold_credential_check_host(server))
		return;
	found->credentials = found->credentials ?: pinfold_must(json_array());
	json_array_append(found->credentials, credential);
}

static void add_npm_line(struct pinfold_registries *found, const struct pinfold_facts *facts,
			 const char *path, const char *key, const char *value)
{
	char *server __free = pinfold_strndup(key + strlen("//"), strcspn(key + strlen("//"), "/"));
	char *number __free = pinfold_format("%zu", json_array_size(found->credentials) + 1);
	char *variable __free = name_variable("PINFOLD_NPM_TOKEN_", number, "");
	char *literal __free = as_regex(key);
	char *expression __free = pinfold_format("^" GAP "%s" GAP "=" GAP "[\"']?" WORD, literal);
	char named[128], end;
	json_t *source;

	if (!pinfold_strv_contains(&found->hosts, server))
		return;
	if (sscanf(value, "%*[= \t\"]${%127[A-Za-z0-9_]%c", named, &end) == 2)
		source = json_pack("{ss}", "env", named);
	else
		source = find_in(facts, path, expression, NULL);
	if (!json_object_get(source, "env"))
		json_object_set_new(source, "env", json_string(variable));
	if (source)
		pinfold_buffer_printf(&found->npmrc, "%s=${%s}\n", key,
				      pinfold_json_string(source, "env"));
	/* The audit that follows an install is a POST. */
	add(found, "npm", server, source,
	    json_pack("[sss]", "GET /**", "POST /**/security/advisories/bulk",
		      "POST /**/security/audits/quick"));
}

void pinfold_registry_logins_add_npm(struct pinfold_registries *found,
				     const struct pinfold_facts *facts, const char *path)
{
	char *text __free = pinfold_file_read(AT_FDCWD, path, NPMRC_BYTES_MAX, NULL);

	for (char *lines = text, *line; (line = strsep(&lines, "\r\n"));) {
		char *start = line + strspn(line, " \t\xef\xbb\xbf");
		char *key __free = pinfold_strndup(start, strcspn(start, "= \t"));

		if (pinfold_text_starts(key, "//") &&
		    (pinfold_text_ends(key, ":_authToken") || pinfold_text_ends(key, ":_auth")))
			add_npm_line(found, facts, path, key, start + strlen(key));
		/* Without it, Yarn 1 sends no token. */
		if (pinfold_text_ends(key, "always-auth") && strstr(start, "true"))
			pinfold_buffer_printf(&found->npmrc, "%s=true\n", key);
	}
}

static json_t *find_in_pip_settings(const struct pinfold_facts *facts, const char *server,
				    const char *user)
{
	char *config __free = pinfold_facts_substitute(facts, "$CONFIG/pip/pip.conf");
	const char *const paths[] = { getenv("PIP_CONFIG_FILE"), config, "~/.pip/pip.conf",
				      "/etc/pip.conf" };
	char *name __free = as_regex(user), *host __free = as_regex(server);
	char *expression __free = pinfold_format("^[^#;]*://%s:([^@[:space:]]+)@%s", name, host);
	char *decoded __free = pinfold_must(evhttp_uridecode(user, false, NULL));
	json_t *source = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(paths) && !source; i++)
		source = paths[i] ? find_in(facts, paths[i], expression, NULL) : NULL;
	json_object_set_new(source, "user", json_string(decoded));
	return source;
}

static json_t *find_in_netrc(const struct pinfold_facts *facts, const char *server)
{
	char *name __free = pinfold_strndup(server, strcspn(server, ":")),
		   *host __free = as_regex(name);
	char *login __free = pinfold_format("machine" GAP "%s" GAP "login" GAP WORD, host);
	char *password __free = pinfold_format("%s" GAP "password" GAP WORD, login);
	json_t *source = find_in(facts, "~/.netrc", password, NULL);
	char *user __free = NULL;

	json_decref(find_in(facts, "~/.netrc", login, &user));
	json_object_set_new(source, "user", json_string(user));
	return source;
}

void pinfold_registry_logins_add_pip(struct pinfold_registries *found,
				     const struct pinfold_facts *facts, const char *server,
				     const char *user)
{
	json_t *source = user ? find_in_pip_settings(facts, server, user) : NULL;

	add(found, "pip", server, source ?: find_in_netrc(facts, server),
	    json_pack("[s]", "GET /**"));
}

void pinfold_registry_logins_add_cargo(struct pinfold_registries *found,
				       const struct pinfold_facts *facts, const char *server,
				       const char *name)
{
	char *path __free = pinfold_format("%s/credentials.toml",
					   getenv("CARGO_HOME") ?: "~/.cargo");
	char *expression __free = pinfold_format("^\\[registries\\.%s]" GAP "token" GAP "=" GAP
						 "[\"']([^\"']+)",
						 name);
	char *variable __free = name_variable("CARGO_REGISTRIES_", name, "_TOKEN");
	json_t *source = find_in(facts, path, expression, NULL) ?:
				 getenv(variable)		? json_object() :
								  NULL;

	json_object_set_new(source, "env", json_string(variable));
	add(found, "cargo", server, source, json_pack("[s]", "GET /**"));
}

/* A token belongs to the server on the next line at its indentation, or to the one that it lies under. */
void pinfold_registry_logins_add_yarn(struct pinfold_registries *found,
				      const struct pinfold_facts *facts, const char *server,
				      const char *user __maybe_unused)
{
	static const char *const forms[] = {
		"^( *)" YARN_TOKEN "[\"']?" NEXT_LINE
		"npmRegistryServer: *[\"']?https://HOST[/\"'[:space:]]",
		"^( *)npmRegistryServer: *[\"']?https://HOST([/\"'][^[:space:]]*)?" NEXT_LINE
		"(npmAlwaysAuth: *[a-z]+" NEXT_LINE ")?" YARN_TOKEN,
		"^( *)[\"']?(https:)?//HOST([/\"'][^[:space:]]*)?:" NEXT_LINE
		" +(npmAlwaysAuth: *[a-z]+" NEXT_LINE " +)?" YARN_TOKEN,
	};
	char *host __free = as_regex(server), *value __free = NULL;
	json_t *source = NULL;
	char variable[128];

	for (size_t i = 0; i < ARRAY_SIZE(forms) && !source; i++) {
		const char *mark = strstr(forms[i], "HOST");
		char *expression __free = pinfold_format("%.*s%s%s", (int)(mark - forms[i]),
							 forms[i], host, mark + strlen("HOST"));

		source = find_in(facts, "~/.yarnrc.yml", expression, &value);
	}
	if (value && sscanf(value, "${%127[A-Za-z0-9_]", variable) == 1) {
		char *command __free = pinfold_format("printenv %s", variable);

		json_object_clear(source);
		json_object_set_new(source, "command", json_string(command));
	}
	add(found, "yarn", server, source, json_pack("[s]", "GET /**"));
}

void pinfold_registry_logins_add_maven(struct pinfold_registries *found, const char *server,
				       json_t *source)
{
	add(found, "maven", server, json_incref(source), json_pack("[s]", "GET /**"));
}
