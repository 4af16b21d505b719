// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * This runs outside the label, in folders that earlier runs have written and that others may be
 * writing now. So it follows no link there, and never writes to a file that it didn't just make.
 */
#include "launch/state_files.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "credentials/sources.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define COPY_BYTES_MAX (16 << 20)
#define LINKS_MAX 1024

typedef int make_fn(int dir, const char *name, const char *source);

/* Opens the folder that holds @path, making what is missing, and points @name at the rest. */
static int open_parent(char *path, char **name)
{
	int dir __close = open("/", O_PATH | O_CLOEXEC);
	char *rest = path + 1;

	for (*name = strsep(&rest, "/"); rest && dir >= 0; *name = strsep(&rest, "/")) {
		int parent __close = pinfold_take_fd(&dir);

		mkdirat(parent, *name, 0700);
		dir = openat(parent, *name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	}
	return pinfold_take_fd(&dir);
}

static int make_folder(int dir, const char *name, const char *source __maybe_unused)
{
	return mkdirat(dir, name, 0700) && errno != EEXIST ? -1 : 0;
}

static int make_nothing(int dir __maybe_unused, const char *name __maybe_unused,
			const char *source __maybe_unused)
{
	return 0;
}

/* The link replaces any file that the agent made there while the target was missing. */
static int make_link(int dir, const char *name, const char *source)
{
	char now[PATH_MAX] = "";

	if (readlinkat(dir, name, now, sizeof(now) - 1) > 0 && !strcmp(now, source))
		return 0;
	if (unlinkat(dir, name, 0) && errno == EISDIR)
		unlinkat(dir, name, AT_REMOVEDIR);
	return symlinkat(source, dir, name) && errno != EEXIST ? -1 : 0;
}

/* What the agent saves in a copy stays until the user changes or removes the original. */
static int make_copy(int dir, const char *name, const char *source)
{
	char *stamp __free = pinfold_format(".%s.copied", name);
	char *version __free = NULL, *data __free = NULL;
	char copied[64] = "";
	struct stat st;
	size_t size;

	if (!source || stat(source, &st) || !S_ISREG(st.st_mode)) {
		if (!unlinkat(dir, stamp, 0))
			unlinkat(dir, name, 0);
		return 0;
	}
	version = pinfold_format("%lld.%ld", (long long)st.st_ctim.tv_sec, st.st_ctim.tv_nsec);
	if (readlinkat(dir, stamp, copied, sizeof(copied) - 1) > 0 && !strcmp(copied, version) &&
	    !fstatat(dir, name, &st, AT_SYMLINK_NOFOLLOW))
		return 0;

	data = pinfold_file_read(AT_FDCWD, source, COPY_BYTES_MAX, &size);
	if (!data || pinfold_file_replace(dir, name, 0600, data, size))
		return -1;
	unlinkat(dir, stamp, 0);
	return symlinkat(version, dir, stamp) && errno != EEXIST ? -1 : 0;
}

static int place_file(const struct pinfold_facts *facts, make_fn *make, const char *place,
		      const char *source, struct pinfold_error *err)
{
	char *path __free = pinfold_facts_substitute(facts, place);
	char *steps __free = NULL, *name;
	int dir __close = -1;

	if (!path)
		return 0;
	steps = pinfold_strdup(path);
	dir = open_parent(steps, &name);
	if (dir < 0 || make(dir, name, source))
		return pinfold_error_errno(err, "can't make %s ('pinfold clean' starts afresh)",
					   path);
	return 0;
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
 * that of a login which the proxy holds, since its copy has placeholders.
 */
static char *find_original(const struct pinfold_setup *setup, const char *written)
{
	char *path __free = pinfold_facts_substitute(&setup->context.facts, written);

	for (size_t i = 0; path && i < setup->generation.book.count; i++) {
		const struct pinfold_rule *rule = setup->generation.book.rules[i];

		if (!strcmp(rule->name, PINFOLD_CREDENTIAL_FILE_RULE) && is_held(setup, path))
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
	char *source __free = find_original(setup, copy->value);
	bool login = source &&
		     (is_held(setup, source) ||
		      pinfold_settings_find(&setup->generation.policy.state_tokens, copy->name));

	return place_file(&setup->context.facts, login ? make_nothing : make_copy, copy->name,
			  source, err);
}

/*
 * The link is made only if its target isn't denied, and either exists or may be created by
 * the label. A target that ends in a slash is made here, since mkdir(2) doesn't follow a link.
 */
static int place_link(const struct pinfold_setup *setup, const struct pinfold_setting *link,
		      struct pinfold_error *err)
{
	char *source __free = pinfold_facts_substitute(&setup->context.facts, link->value);

	if (!source)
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
	return place_file(&setup->context.facts, make_link, link->name, source, err);
}

static int add_login(const struct pinfold_setup *setup, const struct pinfold_setting *copy,
		     struct pinfold_logins *logins, struct pinfold_error *err)
{
	const struct pinfold_settings *tokens = &setup->generation.policy.state_tokens;
	char *path __free = pinfold_facts_substitute(&setup->context.facts, copy->name);
	char *original __free = find_original(setup, copy->value);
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
	char *source __free = find_original(setup, link->value);

	if (source && is_held(setup, source) &&
	    pinfold_rulebook_find(&setup->generation.book, PINFOLD_RULE_DENY, source))
		return place_copy(setup, link, err) ?: add_login(setup, link, logins, err);
	return place_link(setup, link, err);
}

/* A "*" in the last name of both paths stands for each file that the target's matches. */
static int place_links(const struct pinfold_setup *setup, const struct pinfold_setting *link,
		       struct pinfold_logins *logins, struct pinfold_error *err)
{
	const char *pattern = basename((const char *)link->value);
	char *sources __free = NULL, *folder __free = NULL, *written __free = NULL;
	struct pinfold_strv names __strv = {};

	if (!strchr(pattern, '*'))
		return place_link_or_login(setup, link, logins, err);
	written = pinfold_strndup(link->value, pattern - link->value);
	sources = pinfold_facts_substitute(&setup->context.facts, written);
	folder = sources ? realpath(sources, NULL) : NULL;
	if (folder)
		pinfold_path_list(pinfold_anchors_root(setup->context.anchors), folder, LINKS_MAX,
				  &names);
	pinfold_strv_for_each(name, &names) {
		char *place __free =
			pinfold_format("%.*s%s",
				       (int)(basename((const char *)link->name) - link->name),
				       link->name, name);
		char *target __free = pinfold_format("%s%s", written, name);

		if (!fnmatch(pattern, name, FNM_PERIOD) && !strchr(name, '$') &&
		    place_link(setup, &(struct pinfold_setting){ place, target }, err))
			return -1;
	}
	return 0;
}

int pinfold_state_files_make(const struct pinfold_setup *setup, struct pinfold_logins *logins,
			     struct pinfold_error *err)
{
	const struct pinfold_policy *policy = &setup->generation.policy;

	pinfold_strv_for_each(folder, &policy->state_folders)
		if (place_file(&setup->context.facts, make_folder, folder, NULL, err))
			return -1;
	for (size_t i = 0; i < policy->state_copies.count; i++)
		if (place_copy(setup, &policy->state_copies.items[i], err))
			return -1;
	for (size_t i = 0; i < policy->state_links.count; i++)
		if (place_links(setup, &policy->state_links.items[i], logins, err))
			return -1;
	for (size_t i = 0; i < policy->state_copies.count; i++)
		if (add_login(setup, &policy->state_copies.items[i], logins, err))
			return -1;
	return 0;
}
