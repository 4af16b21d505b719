// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/lending.h"

#include "credentials/login_file.h"
#include "credentials/repositories.h"
#include "credentials/server_logins.h"
#include "credentials/sources.h"
#include "git/remote_addresses.h"
#include "rules/credentials.h"
#include "rules/url.h"
#include "survey/carried_paths.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

int pinfold_lending_open(struct pinfold_lending *lending, const struct pinfold_strv *env,
			 struct pinfold_error *err)
{
	lending->passed = pinfold_must(json_array());
	lending->values = pinfold_must(json_object());
	lending->placed = pinfold_must(json_object());
	return pinfold_trust_open(&lending->trust, lending->facts, env, err);
}

void pinfold_lending_pass(struct pinfold_lending *lending, const char *variable, const char *value)
{
	json_object_set_new(lending->values, variable, json_null());
	json_array_append_new(lending->passed, json_string(value));
}

void pinfold_lending_offer(struct pinfold_lending *lending, const char *variable, const char *value)
{
	json_object_set_new(lending->values, variable, json_string(value));
}

void pinfold_lending_place(struct pinfold_lending *lending, const json_t *credential)
{
	json_object_set_new(lending->placed, pinfold_json_string(credential, "env"), json_true());
}

/* These two return 1 if there is a secret, or else 0; or -1. */
static int add_value(struct pinfold_lending *lending, json_t *credential, struct pinfold_error *err)
{
	const char *variable = pinfold_json_string(credential, "env");
	char *source __free = *variable ?
				      pinfold_strdup(variable) :
				      pinfold_format("%s\n%s\n%s\n%s",
						     pinfold_json_string(credential, "file"),
						     pinfold_json_string(credential, "match"),
						     pinfold_json_string(credential, "key"),
						     pinfold_json_string(credential, "command"));
	char *value __free = NULL;

	if (!json_object_get(lending->values, source)) {
		if (pinfold_source_find_value(credential, lending->facts, &value, err))
			return -1;
		json_object_set_new(lending->values, source, json_string(value) ?: json_null());
	}
	json_object_set(credential, "value", json_object_get(lending->values, source));
	/* A server's token has its placeholder in the settings, and another may share its host. */
	json_object_set_new(credential, "adds",
			    json_boolean(!json_object_get(lending->placed, variable) &&
					 strcmp(pinfold_json_string(credential, "name"),
						PINFOLD_CARRIED_RULE)));
	return json_is_string(json_object_get(credential, "value"));
}

/* A login that the run has had once stays, since its file may be half written just now. */
static int add_login(struct pinfold_lending *lending, json_t *credential, struct pinfold_error *err)
{
	json_t *login = json_object_get(credential, "login");
	char *file __free = pinfold_source_path(login, "file", lending->facts);
	char *lock __free = pinfold_source_path(login, "lock", lending->facts);
	/* One file may hold several. */
	char *source __free = pinfold_must(json_dumps(login, JSON_COMPACT));
	json_auto_t *content = NULL;

	if (file && !json_object_get(lending->values, source)) {
		content = pinfold_login_read(login, file);
		json_object_set_new(lending->values, source, json_boolean(content));
	}
	if (!file || !json_is_true(json_object_get(lending->values, source)))
		return json_is_true(json_object_get(credential, "optional")) ?
			       0 :
			       pinfold_error_set(
				       err,
				       "no value for the credential %s: there is no login in %s",
				       pinfold_json_string(credential, "name"),
				       pinfold_json_string(login, "file"));
	json_object_set_new(login, "file", json_string(file));
	json_object_set_new(login, "lock", json_string(lock));
	return 1;
}

static bool may_reach(const struct pinfold_policy *policy, const char *server)
{
	struct pinfold_hosts one __cleanup(pinfold_hosts_release) = {};

	return !pinfold_hosts_add(&one, "", server) &&
	       (policy->mode != PINFOLD_MODE_ENFORCE ||
		pinfold_hosts_find(&policy->hosts, &one.rules->host, one.rules->first_port));
}

/* Appends a credential like @model for each login to a server that the label may reach. */
static void add_server_logins(struct pinfold_lending *lending, const struct pinfold_policy *policy,
			      const json_t *model, json_t *resolved)
{
	json_t *each = json_object_get(model, "login"), *login;
	char *file __free = pinfold_source_path(each, "file", lending->facts);
	char *lock __free = pinfold_source_path(each, "lock", lending->facts);
	char *source __free = pinfold_must(json_dumps(each, JSON_COMPACT));
	size_t i;

	if (file && !json_object_get(lending->values, source)) {
		json_auto_t *content = pinfold_login_load(file);

		json_object_set_new(lending->values, source, json_array());
		pinfold_server_logins_add(json_object_get(lending->values, source), each, content);
	}
	json_array_foreach(json_object_get(lending->values, source), i, login) {
		json_auto_t *credential = pinfold_must(json_deep_copy(model));
		json_t *hosts = json_object_get(login, "hosts");

		if (!may_reach(policy, json_string_value(json_array_get(hosts, 0))))
			continue;
		json_object_set_new(login, "file", json_string(file));
		json_object_set_new(login, "lock", json_string(lock));
		json_object_set(credential, "login", login);
		json_object_set(credential, "hosts", hosts);
		json_array_append(resolved, credential);
	}
}

/* A variable such as ANTHROPIC_BASE_URL may send the client to another server. */
static void add_server(json_t *credential, const char *variable, bool warns)
{
	struct evhttp_uri *uri __uri = pinfold_url_parse(getenv(variable) ?: "");
	char *host __free = pinfold_url_credential_host(getenv(variable) ?: "");

	if (!uri)
		return;
	if (!json_object_get(credential, "hosts"))
		json_object_set_new(credential, "hosts", json_array());
	if (host)
		json_array_append_new(json_object_get(credential, "hosts"), json_string(host));
	else if (warns && json_object_get(credential, "env"))
		pinfold_warn(
			"%s isn't HTTPS to a named host, so it gets only a placeholder; to pass the key itself: --secret %s",
			variable, pinfold_json_string(credential, "env"));
}

json_t *pinfold_lending_resolve(struct pinfold_lending *lending,
				const struct pinfold_policy *policy, struct pinfold_error *err)
{
	bool is_first = !lending->has_resolved;
	json_auto_t *resolved = pinfold_must(json_array());

	lending->has_resolved = true;
	for (size_t i = 0; i < json_array_size(policy->credentials); i++) {
		json_auto_t *credential = json_deep_copy(json_array_get(policy->credentials, i));
		int found;

		if (!pinfold_credential_goes_anywhere(credential))
			continue;
		if (json_object_get(json_object_get(credential, "login"), "server")) {
			add_server_logins(lending, policy, credential, resolved);
			continue;
		}
		found = (json_object_get(credential, "login") ? add_login : add_value)(lending,
										       credential,
										       err);
		if (found < 0)
			return NULL;
		if (!found)
			continue;
		pinfold_json_for_each_string(variable, json_object_get(credential, "url_env"))
			add_server(credential, variable, is_first);
		if (pinfold_repositories_matter(credential, policy)) {
			lending->remotes = lending->remotes ?:
						   pinfold_remote_addresses_read(lending->facts);
			pinfold_repositories_add(credential, lending->remotes);
		}
		json_array_append(resolved, credential);
	}
	return json_incref(resolved);
}

void pinfold_lending_close(struct pinfold_lending *lending)
{
	pinfold_trust_close(&lending->trust);
	json_decref(lending->passed);
	json_decref(lending->values);
	json_decref(lending->placed);
	json_decref(lending->remotes);
}
