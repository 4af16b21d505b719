// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/environment.h"

#include <ctype.h>
#include <string.h>

#include "util/alloc.h"

void pinfold_environment_set(struct pinfold_strv *env, const char *name, const char *value)
{
	char *entry = pinfold_format("%s=%s", name, value);

	for (size_t i = 0; i < env->count; i++) {
		if (!strncmp(env->items[i], entry, strlen(name) + 1)) {
			free(env->items[i]);
			env->items[i] = entry;
			return;
		}
	}
	pinfold_strv_take(env, entry);
}

void pinfold_environment_append(struct pinfold_strv *env, const char *name, const char *more)
{
	const char *old = pinfold_strv_value(env, name);
	char *value __free = pinfold_format("%s%s%s", old ?: "", old ? " " : "", more);

	pinfold_environment_set(env, name, value);
}

static void pass(struct pinfold_environment *env, const char *name, const char *value, bool secret)
{
	pinfold_environment_set(&env->variables, name, value);
	if (secret && value[0])
		pinfold_strv_add_unique(&env->secrets, value);
}

void pinfold_environment_add_policy(struct pinfold_environment *env,
				    const struct pinfold_policy *policy,
				    const struct pinfold_facts *facts)
{
	for (char **entry = environ; *entry; entry++) {
		const char *value = strchr(*entry, '=');
		char *name __free = value ? pinfold_strndup(*entry, value - *entry) : NULL;
		bool secret = name && pinfold_strv_matches(&policy->env_secret, name, 0);

		if (secret)
			pinfold_strv_add(&env->explicit, name);
		if (secret || (name && pinfold_strv_matches(&policy->env_keep, name, 0)))
			pass(env, name, value + 1, secret);
	}

	for (size_t i = 0; i < policy->env_set.count; i++) {
		const struct pinfold_setting *setting = &policy->env_set.items[i];
		char *value __free = pinfold_facts_substitute(facts, setting->value);

		pinfold_strv_add(&env->explicit, setting->name);
		if (value)
			pass(env, setting->name, value,
			     pinfold_strv_matches(&policy->env_secret, setting->name, 0));
	}
}

static bool is_name(const char *text)
{
	for (const char *at = text; *at; at++)
		if (!isalnum((unsigned char)*at) && *at != '_')
			return false;
	return text[0] && !isdigit((unsigned char)text[0]);
}

int pinfold_environment_add_flags(struct pinfold_environment *env, const struct pinfold_strv *words,
				  bool secret, struct pinfold_error *err)
{
	const char *flag = secret ? "--secret" : "--env";

	pinfold_strv_for_each(word, words) {
		size_t length = strcspn(word, "=");
		char *name __free = pinfold_strndup(word, length);
		const char *value = word[length] ? word + length + 1 : getenv(name);

		/* Don't print the word: it is the secret itself after --secret $TOKEN. */
		if (!is_name(name))
			return pinfold_error_set(err, "%s takes the name of a variable", flag);
		if (secret && word[length])
			return pinfold_error_set(
				err,
				"anyone can read a command line: export %s, then say --secret %s",
				name, name);
		if (secret && !value)
			return pinfold_error_set(err, "--secret names a variable that isn't set");
		pinfold_strv_add(&env->explicit, name);
		if (value)
			pass(env, name, value, secret);
	}
	return 0;
}

void pinfold_environment_clear(struct pinfold_environment *env)
{
	pinfold_strv_clear(&env->variables);
	pinfold_strv_clear(&env->secrets);
	pinfold_strv_clear(&env->explicit);
}
