// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/carry.h"

#include <event2/http.h>
#include <fnmatch.h>

#include "rules/credentials.h"
#include "survey/settings_file.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define RULE "carried:servers"
#define LINKS_MAX 1024
#define ONE_OF(text, pattern) (!fnmatch("@(" pattern ")", text, FNM_EXTMATCH | FNM_CASEFOLD))

PINFOLD_DEFINE_CLEANUP(struct evhttp_uri *, evhttp_uri_free)

struct walk {
	const struct pinfold_carrier *carrier;
	struct pinfold_policy *policy;
	const char *written; /* the file's path, as the policy has it */
	const char *path;
};

/* A key path for a login, in which a backslash makes a dot plain. */
static char *descend(const char *key_path, const char *key)
{
	struct pinfold_buffer text = {};

	pinfold_buffer_printf(&text, "%s%s", key_path, *key_path ? "." : "");
	for (; *key; key++)
		pinfold_buffer_printf(&text, strchr(".\\", *key) ? "\\%c" : "%c", *key);
	return pinfold_buffer_take(&text);
}

static void leave(const struct walk *walk, const char *key_path, const char *why)
{
	pinfold_carrier_leave(walk->carrier,
			      strrchr(key_path, '.') ? strrchr(key_path, '.') + 1 : key_path, why);
}

/* The name in "${NAME}" or "${NAME:-default}", wherever @value has that; or NULL. */
static char *variable_in(const char *value)
{
	const char *name = strstr(value, "${");

	return name ? pinfold_strndup(name + 2, strspn(name + 2, PINFOLD_ALNUM "_")) : NULL;
}

static void ask_for(const struct walk *walk, const char *key_path, const char *variable)
{
	const struct pinfold_policy *policy = walk->policy;
	char *why __free = pinfold_format("it needs --secret %s", variable);

	if (getenv(variable) && !pinfold_strv_matches(&policy->env_keep, variable, 0) &&
	    !pinfold_strv_contains(&policy->env_secret, variable))
		leave(walk, key_path, why);
}

/*
 * Takes over @source, which says where the value lies. A preset may lend the same variable under
 * rules of its own, so this is an entry apart.
 */
static void add_credential(const struct walk *walk, const char *host, const char *header,
			   json_t *source)
{
	json_t *credential = json_pack("{ss sb s[s] s[s]}", "name", RULE, "optional", true, "hosts",
				       host, "header", header);

	json_object_update_new(credential, source);
	walk->policy->credentials = walk->policy->credentials ?: pinfold_must(json_array());
	json_array_append_new(walk->policy->credentials, credential);
}

static bool is_secret(const char *header)
{
	return ONE_OF(header, "*auth*|*token*|*key*|*secret*");
}

/* With no @host, the proxy can't hold it. */
static void add_variable(const struct walk *walk, const char *key_path, const char *host,
			 const char *header, const char *variable)
{
	if (!variable || !*variable || pinfold_strv_matches(&walk->policy->env_keep, variable, 0))
		return;
	if (host && is_secret(header))
		add_credential(walk, host, header, json_pack("{ss}", "env", variable));
	else
		ask_for(walk, key_path, variable);
}

static void add_headers(const struct walk *walk, const char *key_path, const char *host,
			json_t *server)
{
	json_t *headers = json_object_get(server, "headers"), *value;
	char *within __free = descend(key_path, "headers");
	const char *name;

	add_variable(walk, key_path, host, "Authorization",
		     pinfold_json_string(server, "bearer_token_env_var"));
	json_object_foreach(json_object_get(server, "env_http_headers"), name, value)
		add_variable(walk, key_path, host, name, json_string_value(value));
	json_object_foreach(headers, name, value) {
		char *variable __free = variable_in(json_string_value(value) ?: "");
		char *key __free = descend(within, name);

		add_variable(walk, key_path, host, name, variable);
		if (!variable && host && is_secret(name) && !pinfold_text_ends(walk->path, ".toml"))
			add_credential(walk, host, name,
				       json_pack("{s{ss ss}}", "login", "file", walk->written,
						 "key", key));
	}
}

static void add_server(const struct walk *walk, const char *key_path, const char *url,
		       json_t *server)
{
	struct evhttp_uri *uri __cleanup(evhttp_uri_freep) =
		evhttp_uri_parse_with_flags(url, EVHTTP_URI_NONCONFORMANT);
	bool is_secure = uri && ONE_OF(evhttp_uri_get_scheme(uri) ?: "", "https|wss");
	char *host __free = NULL;

	if (uri && evhttp_uri_get_host(uri) && !strchr(evhttp_uri_get_host(uri), '*'))
		host = pinfold_format("%s:%d", evhttp_uri_get_host(uri),
				      evhttp_uri_get_port(uri) > 0 ? evhttp_uri_get_port(uri) :
				      is_secure			   ? 443 :
								     80);
	if (!host || pinfold_hosts_add(&walk->policy->hosts, RULE, host))
		return leave(walk, key_path, "its host needs --host");
	add_headers(walk, key_path, is_secure && !pinfold_credential_check_host(host) ? host : NULL,
		    server);
}

/* These fetch the server as it starts, or ask a daemon to. */
static void check_launcher(const struct walk *walk, const char *key_path, const char *command)
{
	const struct pinfold_strv *presets = &walk->policy->names;
	const char *program = basename(command);

	if ((ONE_OF(program, "npx|bunx") && !pinfold_strv_contains(presets, "node")) ||
	    (ONE_OF(program, "uvx|pipx") && !pinfold_strv_contains(presets, "python")))
		leave(walk, key_path, "it downloads itself; open its registry with --host");
	if (ONE_OF(program, "docker|podman"))
		leave(walk, key_path, "it runs in a container");
}

static void open_words(const struct walk *walk, const json_t *value)
{
	const char *previous = "";

	if (json_is_string(value))
		pinfold_carrier_open(walk->carrier, json_string_value(value));
	pinfold_json_for_each_string(word, value) {
		if (!ONE_OF(previous, "-*exclude*|-*ignore*|-*deny*|-*block*"))
			pinfold_carrier_open(walk->carrier, word);
		previous = word;
	}
}

static void carry_value(const struct walk *walk, const char *key_path, json_t *value)
{
	const char *key;
	json_t *member;
	size_t i;

	if (json_is_false(json_object_get(value, "enabled")) ||
	    json_is_true(json_object_get(value, "disabled")))
		return;
	json_array_foreach(value, i, member)
		carry_value(walk, key_path, member);
	json_object_foreach(value, key, member) {
		const char *text = json_string_value(member);
		char *inner __free = descend(key_path, key),
			    *variable __free = variable_in(text ?: "");

		if (text && !strcmp(key, "command")) {
			check_launcher(walk, key_path, text);
			pinfold_carrier_open_command(walk->carrier, text);
		} else if (text && ONE_OF(key, "url|httpUrl")) {
			add_server(walk, key_path, text, value);
		} else if (variable) {
			ask_for(walk, key_path, variable);
		}
		if (ONE_OF(key, "command|args|cwd|installPath"))
			open_words(walk, member);
		else if (strcmp(key, "headers"))
			carry_value(walk, strcmp(key, "env") ? inner : key_path, member);
	}
}

/* Follows the policy's @pattern of keys down from @value. */
static void find(const struct walk *walk, const char *key_path, json_t *value, const char *pattern)
{
	size_t length = strcspn(pattern, ".");
	char *step __free = pinfold_strndup(pattern, length);
	char *wanted __free = pinfold_facts_substitute(&walk->carrier->context->facts, step);
	const char *key;
	json_t *member;

	if (!*pattern) {
		open_words(walk, value);
		return carry_value(walk, key_path, value);
	}
	json_object_foreach(value, key, member) {
		char *inner __free = NULL;

		if (!wanted || (strcmp(wanted, "*") && strcmp(wanted, key)))
			continue;
		inner = descend(key_path, key);
		find(walk, inner, member, pattern + length + !!pattern[length]);
	}
}

static void carry_links(const struct pinfold_carrier *carrier, const char *folder)
{
	int root = pinfold_anchors_root(carrier->context->anchors);
	char *real __free = pinfold_path_resolve(root, folder, NULL);
	struct pinfold_strv names __strv = {};

	pinfold_path_list(root, real, LINKS_MAX, &names);
	pinfold_strv_for_each(name, &names) {
		char *path __free = pinfold_path_join(real, name);
		char text[PATH_MAX] = "";
		/* The folder is protected wherever it really lies, so its own links are the user's. */
		char *target __free = readlink(path, text, sizeof(text) - 1) > 0 ?
					      pinfold_path_join(real, text) :
					      NULL;

		if (target)
			pinfold_carrier_open(carrier, target);
	}
}

static void carry_file(const struct pinfold_carrier *carrier, struct pinfold_policy *policy,
		       const char *written)
{
	char *path __free = pinfold_facts_substitute(&carrier->context->facts, written);
	const struct walk walk = { carrier, policy, written, path };
	json_auto_t *settings = NULL;
	struct stat status;

	if (!path || *path != '/' || stat(path, &status))
		return;
	if (!pinfold_carrier_trusts(carrier, path))
		return pinfold_carrier_leave(carrier, path, "a label could have written it");
	if (S_ISDIR(status.st_mode))
		return carry_links(carrier, path);
	errno = EINVAL;
	settings = S_ISREG(status.st_mode) ? pinfold_settings_file_read(path) : NULL;
	if (!settings)
		return pinfold_carrier_leave(carrier, path,
					     errno == EINVAL ? "it isn't plain JSON" :
							       strerror(errno));
	for (size_t i = 0; i < policy->carried.count; i++)
		if (!strcmp(policy->carried.items[i].name, written))
			find(&walk, "", settings, policy->carried.items[i].value);
}

void pinfold_carry(const struct pinfold_carrier *carrier, struct pinfold_policy *policy)
{
	struct pinfold_strv done __strv = {};

	for (size_t i = 0; i < policy->carried.count; i++)
		if (pinfold_strv_add_unique(&done, policy->carried.items[i].name))
			carry_file(carrier, policy, policy->carried.items[i].name);
}
