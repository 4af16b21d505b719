// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/lending.h"

#include "credentials/login_file.h"
#include "credentials/repositories.h"
#include "credentials/sources.h"
#include "git/remote_addresses.h"
#include "rules/credentials.h"
#include "rules/url.h"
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
	json_object_set_new(credential, "adds",
			    json_boolean(!json_object_get(lending->placed, variable)));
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

/* A variable such as ANTHROPIC_BASE_URL may send the client to another server. */
static void add_server(json_t *credential, const char *variable, bool warns)
{
	struct evhttp_uri *uri __uri = pinfold_url_parse(getenv(variable) ?: "");
	char *host __free = uri ? pinfold_url_server(uri) : NULL;

	if (!host)
		return;
	if (!json_object_get(credential, "hosts"))
		json_object_set_new(credential, "hosts", json_array());
	if (pinfold_url_is_secure(uri) && !pinfold_credential_check_host(host))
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
