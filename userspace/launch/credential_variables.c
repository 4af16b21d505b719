// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/credential_variables.h"

#include "credentials/placeholder.h"
#include "rules/credentials.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define GIT_VARIABLE "GIT_CONFIG_PARAMETERS"
#define HIDDEN_MIN 8

/* The same secret may also lie in a variable that is kept, such as one with a URL. */
static void hide_elsewhere(struct pinfold_environment *env, const char *value,
			   const char *placeholder)
{
	size_t length = strlen(value);

	if (length < HIDDEN_MIN || pinfold_strv_contains(&env->secrets, value))
		return;
	pinfold_strv_for_each(entry, &env->variables)
		for (char *at = strchr(entry, '='); (at = strstr(at, value)); at += length)
			memcpy(at, placeholder, length);
}

/* Quotes the setting as git does for that variable. */
static void add_git_setting(struct pinfold_strv *env, const char *host, const char *helper)
{
	char *setting __free = pinfold_format("credential.https://%s.helper=%s", host, helper);
	struct pinfold_buffer quoted __buffer = {};

	pinfold_buffer_puts(&quoted, "'");
	for (const char *at = setting; *at; at++)
		pinfold_buffer_puts(&quoted, *at == '\'' ? "'\\''" : (char[]){ *at, '\0' });
	pinfold_buffer_puts(&quoted, "'");
	pinfold_environment_append(env, GIT_VARIABLE, pinfold_buffer_text(&quoted));
}

/*
 * The user's own helpers can't reach their stores, but one of them may know the user's name. So they
 * are dropped only if the credential has that.
 */
static void add_git_helper(struct pinfold_strv *env, const json_t *credential, const char *host)
{
	const char *user = json_string_value(json_object_get(credential, "user"));
	char *quoted __free = pinfold_text_quote(user ?: "x-access-token");
	char *helper __free = pinfold_format(
		"!f() { grep -q ^username= || echo username=%s; echo \"password=$%s\"; }; f",
		quoted, pinfold_json_string(credential, "env"));

	if (user)
		add_git_setting(env, host, "");
	add_git_setting(env, host, helper);
}

static void add_placeholder(struct pinfold_environment *env, struct pinfold_lending *lending,
			    const json_t *credential)
{
	const char *variable = pinfold_json_string(credential, "env");
	const char *value = pinfold_json_string(credential, "value");
	char *placeholder __free = pinfold_placeholder_make(variable, value);

	hide_elsewhere(env, value, placeholder);
	if (!*variable)
		return;
	pinfold_environment_set(&env->variables, variable, placeholder);
	pinfold_strv_add_unique(&env->secrets, placeholder);
	pinfold_lending_place(lending, credential);
	if (json_object_get(credential, "own"))
		pinfold_json_for_each_string(host, json_object_get(credential, "hosts"))
			add_git_helper(&env->variables, credential, host);
}

static void add_trust(struct pinfold_environment *env, struct pinfold_lending *lending,
		      const json_t *credentials)
{
	struct pinfold_strv settings __strv = {};
	bool beyond_models = false;

	for (size_t i = 0; i < json_array_size(credentials); i++)
		beyond_models |= !!json_object_get(json_array_get(credentials, i), "own");
	pinfold_trust_add_variables(&lending->trust, &settings);
	if (beyond_models)
		pinfold_trust_add_npm(&lending->trust, &settings);
	if (beyond_models &&
	    (getenv("JAVA_HOME") || pinfold_facts_have_program(lending->facts, "java")))
		pinfold_trust_add_java(&lending->trust, &settings);
	pinfold_strv_for_each(setting, &settings) {
		char *value = setting, *name = strsep(&value, "=");

		(strcmp(name, PINFOLD_JAVA_VARIABLE) ?
			 pinfold_environment_set :
			 pinfold_environment_append)(&env->variables, name, value);
	}
}

static bool is_credential(const struct pinfold_policy *policy, const char *variable)
{
	for (size_t i = 0; i < json_array_size(policy->credentials); i++)
		if (!strcmp(pinfold_json_string(json_array_get(policy->credentials, i), "env"),
			    variable))
			return true;
	return false;
}

int pinfold_credential_variables_add(struct pinfold_environment *env,
				     struct pinfold_lending *lending,
				     const struct pinfold_policy *policy, struct pinfold_error *err)
{
	json_auto_t *credentials = NULL;

	if (pinfold_lending_open(lending, &env->variables, err))
		return -1;
	pinfold_strv_for_each(variable, &env->explicit) {
		const char *value = pinfold_strv_value(&env->variables, variable);

		if (is_credential(policy, variable) ||
		    (value && pinfold_strv_contains(&env->secrets, value)))
			pinfold_lending_pass(lending, variable, value);
	}
	credentials = pinfold_lending_resolve(lending, policy, err);
	if (!credentials)
		return -1;
	for (size_t i = 0; i < json_array_size(credentials); i++)
		add_placeholder(env, lending, json_array_get(credentials, i));
	add_trust(env, lending, credentials);
	return 0;
}
