// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/state_files.h"

#include <sys/stat.h>

#include "credentials/sources.h"
#include "launch/private_files.h"
#include "launch/warm_caches.h"
#include "rules/credentials.h"
#include "survey/matches.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

static int failed(const char *path, struct pinfold_error *err)
{
	return pinfold_error_errno(err, "can't make %s ('pinfold clean' starts afresh)", path);
}

/* Maps each credential's value that lies at a key of the file @path to its placeholder's name. */
static void find_secrets(const struct pinfold_setup *setup, const char *path, json_t *secrets)
{
	json_t *credential;
	size_t i;

	json_array_foreach(setup->generation.policy.credentials, i, credential) {
		char *file __free = pinfold_source_path(credential, "file", &setup->context.facts);
		char *value __free = NULL, *name __free = pinfold_credential_place(credential);

		if (!file || strcmp(file, path) || !json_object_get(credential, "key") ||
		    json_object_get(credential, "env"))
			continue;
		pinfold_source_find_value(credential, &setup->context.facts, &value,
					  &(struct pinfold_error){});
		if (value && !json_object_get(secrets, value))
			json_object_set_new_nocheck(secrets, value, json_string_nocheck(name));
	}
}

/* Returns a new array with the "login" of each credential that lies in the file @path. */
static json_t *find_held(const struct pinfold_setup *setup, const char *path)
{
	json_t *held = pinfold_must(json_array()), *credential;
	size_t i;

	json_array_foreach(setup->generation.policy.credentials, i, credential) {
		json_t *login = json_object_get(credential, "login");
		char *file __free = pinfold_source_path(login, "file", &setup->context.facts);

		if (file && !strcmp(file, path))
			json_array_append(held, login);
	}
	return held;
}

static bool is_held(const struct pinfold_setup *setup, const char *path)
{
	json_auto_t *held = find_held(setup, path);

	return json_array_size(held);
}

/*
 * Returns the path of the file to copy, or NULL if a rule denies it. The denies of `base` don't
 * count: they cover every agent's login, and a preset may copy that of its own agent. Nor does
 * that of a file whose secrets the proxy holds, since its copy has placeholders.
 */
static char *find_original(const struct pinfold_setup *setup, const char *written, json_t *secrets)
{
	char *path __free = pinfold_facts_substitute(&setup->context.facts, written);

	if (path && secrets)
		find_secrets(setup, path, secrets);
	for (size_t i = 0; path && i < setup->generation.book.count; i++) {
		const struct pinfold_rule *rule = setup->generation.book.rules[i];

		if (!strcmp(rule->name, PINFOLD_CREDENTIAL_FILE_RULE) &&
		    (json_object_size(secrets) || is_held(setup, path)))
			continue;
		if (rule->kind == PINFOLD_RULE_DENY && pinfold_rule_matches(rule, path) &&
		    (rule->personal || !pinfold_text_starts(rule->name, "base:")))
			return NULL;
	}
	return pinfold_take(path);
}

static int place_copy(const struct pinfold_setup *setup, const struct pinfold_setting *copy,
		      struct pinfold_error *err)
{
	char *path __free = pinfold_facts_substitute(&setup->context.facts, copy->name);
	json_auto_t *secrets = pinfold_must(json_object());
	char *source __free = find_original(setup, copy->value, secrets);
	bool login = source &&
		     (is_held(setup, source) ||
		      pinfold_settings_find(&setup->generation.policy.state_tokens, copy->name));

	if (path && (login ? pinfold_private_make_parents(path) :
			     pinfold_private_copy(path, source, secrets)))
		return failed(path, err);
	return 0;
}

/*
 * The link is made only if its target isn't denied, and either exists or may be created by
 * the label. A target that ends in a slash is made here, since mkdir(2) doesn't follow a link.
 */
static int place_link(const struct pinfold_setup *setup, const struct pinfold_setting *link,
		      struct pinfold_error *err)
{
	char *source __free = pinfold_facts_substitute(&setup->context.facts, link->value);
	char *path __free = pinfold_facts_substitute(&setup->context.facts, link->name);

	if (!source || !path)
		return 0;
	if (pinfold_text_ends(source, "/")) {
		*strrchr(source, '/') = '\0';
		if (!pinfold_path_make_parents(source))
			mkdir(source, 0700);
	}
	if (pinfold_rulebook_find(&setup->generation.book, PINFOLD_RULE_DENY, source) ||
	    (access(source, F_OK) &&
	     !pinfold_rulebook_find(&setup->generation.book, PINFOLD_RULE_WRITE, source)))
		return 0;
	return pinfold_private_link(path, source) ? failed(path, err) : 0;
}

static int add_login(const struct pinfold_setup *setup, const struct pinfold_setting *copy,
		     struct pinfold_logins *logins, struct pinfold_error *err)
{
	const struct pinfold_settings *tokens = &setup->generation.policy.state_tokens;
	char *path __free = pinfold_facts_substitute(&setup->context.facts, copy->name);
	char *original __free = find_original(setup, copy->value, NULL);
	struct pinfold_strv key_paths __strv = {};
	json_auto_t *held = NULL;

	for (size_t i = 0; i < tokens->count; i++)
		if (!strcmp(tokens->items[i].name, copy->name))
			pinfold_strv_add(&key_paths, tokens->items[i].value);
	if (!path || !original || (!key_paths.count && !is_held(setup, original)))
		return 0;
	held = find_held(setup, original);
	return pinfold_logins_add(logins, path, original, &key_paths, held, err);
}

/* A file that is linked as a rule becomes a copy while it holds a key, since it is denied then. */
static int place_link_or_login(const struct pinfold_setup *setup,
			       const struct pinfold_setting *link, struct pinfold_logins *logins,
			       struct pinfold_error *err)
{
	char *source __free = find_original(setup, link->value, NULL);

	if (source && is_held(setup, source) &&
	    pinfold_rulebook_find(&setup->generation.book, PINFOLD_RULE_DENY, source))
		return place_copy(setup, link, err) ?: add_login(setup, link, logins, err);
	return place_link(setup, link, err);
}

/* One that holds a token is denied, so the label gets a copy with placeholders. */
static int place_match(const struct pinfold_setup *setup, const char *path, const char *target)
{
	char *written __free = pinfold_facts_escape(target), *source __free = NULL;
	json_auto_t *secrets = pinfold_must(json_object());

	if (!pinfold_rulebook_find(&setup->generation.book, PINFOLD_RULE_DENY, target))
		return pinfold_private_is_link(path, target) ? 0 :
							       pinfold_private_link(path, target);
	source = find_original(setup, written, secrets);
	return pinfold_private_copy(path, json_object_size(secrets) ? source : NULL, secrets);
}

/* Both paths end in the same pattern, which stands for each file that matches the target's. */
static int place_links(const struct pinfold_setup *setup, const struct pinfold_setting *link,
		       struct pinfold_error *err)
{
	struct pinfold_strv old __strv = {}, names __strv = {};
	char *places __free = pinfold_matches_find(&setup->context.facts, link->name, &old);
	char *targets __free = pinfold_matches_find(&setup->context.facts, link->value, &names);

	if (!places || !targets)
		return 0;
	pinfold_strv_for_each(name, &old) {
		char *path __free = pinfold_path_join(places, name),
			   *target __free = pinfold_path_join(targets, name);

		pinfold_private_drop_dangling(path, target);
		if (access(target, F_OK))
			pinfold_private_copy(path, NULL, NULL);
	}
	pinfold_strv_for_each(name, &names) {
		char *path __free = pinfold_path_join(places, name),
			   *target __free = pinfold_path_join(targets, name);

		if (place_match(setup, path, target))
			return failed(path, err);
	}
	return 0;
}

int pinfold_state_files_make(const struct pinfold_setup *setup, struct pinfold_logins *logins,
			     struct pinfold_error *err)
{
	const struct pinfold_policy *policy = &setup->generation.policy;

	pinfold_warm_caches_link(setup);
	pinfold_strv_for_each(folder, &policy->state_folders) {
		char *path __free = pinfold_facts_substitute(&setup->context.facts, folder);

		if (path && pinfold_private_make_folder(path))
			return failed(path, err);
	}
	for (size_t i = 0; i < policy->state_copies.count; i++)
		if (place_copy(setup, &policy->state_copies.items[i], err))
			return -1;
	for (size_t i = 0; i < policy->state_links.count; i++)
		if (strchr(policy->state_links.items[i].value, '*') ?
			    place_links(setup, &policy->state_links.items[i], err) :
			    place_link_or_login(setup, &policy->state_links.items[i], logins, err))
			return -1;
	for (size_t i = 0; i < policy->state_copies.count; i++)
		if (add_login(setup, &policy->state_copies.items[i], logins, err))
			return -1;
	return 0;
}
