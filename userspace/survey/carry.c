// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/carry.h"

#include <fnmatch.h>

#include "credentials/login_file.h"
#include "credentials/settings_file.h"
#include "rules/url.h"
#include "survey/carried_tokens.h"
#include "survey/matches.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define LINKS_MAX 1024
#define ONE_OF(text, pattern) (!fnmatch("@(" pattern ")", text, FNM_EXTMATCH | FNM_CASEFOLD))

static void add_server(const struct pinfold_carried_file *file, const char *key_path,
		       const char *url, json_t *server)
{
	struct evhttp_uri *uri __uri = pinfold_url_parse(url);
	char *host __free = uri ? pinfold_url_server(uri) : NULL;
	char *secure __free = pinfold_url_credential_host(url);

	if (!host || strchr(host, '*') ||
	    pinfold_hosts_add(&file->policy->hosts, PINFOLD_CARRIED_RULE, host))
		return pinfold_carried_leave(file, key_path, "its host needs --host");
	pinfold_carried_lend(file, key_path, secure, server);
}

/* These fetch the server as it starts, or ask a daemon to. */
static void check_launcher(const struct pinfold_carried_file *file, const char *key_path,
			   const char *command)
{
	const struct pinfold_strv *presets = &file->policy->names;
	const char *program = basename(command);

	if ((ONE_OF(program, "npx|bunx") && !pinfold_strv_contains(presets, "node")) ||
	    (ONE_OF(program, "uvx|pipx") && !pinfold_strv_contains(presets, "python")))
		pinfold_carried_leave(file, key_path,
				      "it downloads itself; open its registry with --host");
	if (ONE_OF(program, "docker|podman"))
		pinfold_carried_leave(file, key_path, "it runs in a container");
}

static void open_words(const struct pinfold_carried_file *file, const json_t *value)
{
	const char *previous = "";

	if (json_is_string(value))
		pinfold_carrier_open(file->carrier, json_string_value(value));
	pinfold_json_for_each_string(word, value) {
		if (!ONE_OF(previous, "-*exclude*|-*ignore*|-*deny*|-*block*"))
			pinfold_carrier_open(file->carrier, word);
		previous = word;
	}
}

static void carry_value(const struct pinfold_carried_file *file, const char *key_path,
			json_t *value)
{
	const char *key;
	json_t *member;
	size_t i;

	if (json_is_false(json_object_get(value, "enabled")) ||
	    json_is_true(json_object_get(value, "disabled")))
		return;
	if (json_is_object(value))
		pinfold_strv_add(file->in_use, key_path);
	if (!json_object_get(value, "url") && !json_object_get(value, "httpUrl"))
		pinfold_carried_hide_headers(file, key_path, value);
	json_array_foreach(value, i, member) {
		char *inner __free = pinfold_format("%s.%zu", key_path, i);

		carry_value(file, inner, member);
	}
	json_object_foreach(value, key, member) {
		const char *text = json_string_value(member);
		char *inner __free = pinfold_login_key_path(key_path, key);

		if (text && !strcmp(key, "command")) {
			check_launcher(file, key_path, text);
			pinfold_carrier_open_command(file->carrier, text);
		} else if (text && ONE_OF(key, "url|httpUrl")) {
			add_server(file, key_path, text, value);
		} else if (text) {
			pinfold_carried_check_variable(file, key_path, text);
			pinfold_strv_add(file->in_use, text);
		}
		if (ONE_OF(key, "command|args|cwd|installPath"))
			open_words(file, member);
		else if (!pinfold_text_ends(key, "headers"))
			carry_value(file, strcmp(key, "env") ? inner : key_path, member);
	}
}

/* Follows the policy's @pattern of keys down from @value. */
static void find(const struct pinfold_carried_file *file, const char *key_path, json_t *value,
		 const char *pattern)
{
	size_t length = strcspn(pattern, ".");
	char *step __free = pinfold_strndup(pattern, length);
	char *wanted __free = pinfold_facts_substitute(&file->carrier->context->facts, step);
	const char *key;
	json_t *member;

	if (!*pattern) {
		open_words(file, value);
		return carry_value(file, key_path, value);
	}
	json_object_foreach(value, key, member) {
		char *inner __free = NULL;

		if (!wanted || (strcmp(wanted, "*") && strcmp(wanted, key)))
			continue;
		inner = pinfold_login_key_path(key_path, key);
		find(file, inner, member, pattern + length + !!pattern[length]);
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

/* @listed is the policy's entry, which is @written itself or a pattern for it. */
static void carry_file(const struct pinfold_carrier *carrier, struct pinfold_policy *policy,
		       const char *listed, const char *written)
{
	char *path __free = pinfold_facts_substitute(&carrier->context->facts, written);
	struct pinfold_strv in_use __strv = {};
	const struct pinfold_carried_file file = { carrier, policy, written, path, &in_use };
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
	if (pinfold_text_ends(path, "/.env"))
		return pinfold_carried_set_variables(&file, settings);
	for (size_t i = 0; i < policy->carried.count; i++)
		if (!strcmp(policy->carried.items[i].name, listed))
			find(&file, "", settings, policy->carried.items[i].value);
	pinfold_carried_hide_unused(&file, "", settings);
}

static void carry_matches(const struct pinfold_carrier *carrier, struct pinfold_policy *policy,
			  const char *listed)
{
	struct pinfold_strv names __strv = {};
	char *folder __free = pinfold_matches_find(&carrier->context->facts, listed, &names);

	pinfold_strv_for_each(name, &names) {
		char *path __free = pinfold_path_join(folder, name);
		char *written __free = pinfold_facts_escape(path);

		carry_file(carrier, policy, listed, written);
	}
}

void pinfold_carry(const struct pinfold_carrier *carrier, struct pinfold_policy *policy)
{
	struct pinfold_strv done __strv = {};

	for (size_t i = 0; i < policy->carried.count; i++) {
		const char *listed = policy->carried.items[i].name;

		if (!pinfold_strv_add_unique(&done, listed))
			continue;
		if (strchr(listed, '*'))
			carry_matches(carrier, policy, listed);
		else
			carry_file(carrier, policy, listed, listed);
	}
}
