// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Harmless keys may be added, removed and given harmless values. Every other entry is locked.
 * Locked entries must also keep their order, because git uses the last value of a key, and
 * none may be removed, because that would bring back a default.
 */
#include <ctype.h>
#include <fnmatch.h>

#include "git/check.h"
#include "git/keys.h"
#include "git/url.h"
#include "git/plumbing.h"
#include "util/alloc.h"
#include "util/text.h"

/* Before 2.40.1, git edits sections in pieces of 1024 bytes, and takes each for a line. */
#define LINE_BYTES_MAX 1000

struct check {
	const struct pinfold_rule *rule;
	struct pinfold_git_change *change;
	json_t *known; /* the set of entries before */
	json_t *keys; /* the set of keys after */
};

static bool is_plain_line(const char *line, size_t length)
{
	if (length && line[length - 1] == '\r')
		length--;
	if (length > LINE_BYTES_MAX || (length && line[length - 1] == '\\'))
		return false;
	for (size_t i = 0; i < length; i++)
		if (iscntrl((unsigned char)line[i]) && line[i] != '\t')
			return false;
	return true;
}

/*
 * `git branch -d` removes a section line by line, without the parser. What was the
 * continuation of a harmless value could then become a section of its own.
 */
int pinfold_git_check_config_lines(const struct pinfold_guard_change *change,
				   struct pinfold_error *why)
{
	const char *line = change->after.data, *rest = change->before.data;

	if (strlen(line) != change->after.size)
		return pinfold_error_set(why, "the new content holds a NUL");
	for (unsigned int number = 1; *line; number++) {
		const char *end = strchrnul(line, '\n'), *next = end + !!*end;

		if (!is_plain_line(line, end - line)) {
			bool continued = end[-1] == '\\' || (end[-1] == '\r' && end[-2] == '\\');
			char *span __free =
				pinfold_strndup(line,
						(continued ? strchrnul(next, '\n') : end) - line);

			rest = strstr(rest, span);
			if (!rest)
				return pinfold_error_set(
					why,
					"line %u is continued, has a control character or is over %d bytes",
					number, LINE_BYTES_MAX);
			rest += end - line;
		}
		line = next;
	}
	return 0;
}

static char *key_of(const char *entry)
{
	return pinfold_strndup(entry, strcspn(entry, "\n"));
}

static bool is_of_submodule(const struct pinfold_guard_change *change)
{
	return change->path &&
	       !fnmatch("*.git/?(worktrees/*/)modules/*", change->path, FNM_EXTMATCH);
}

void pinfold_git_config_drop_work_tree(struct pinfold_guard_change *change)
{
	char *start = is_of_submodule(change) ? strstr(change->after.data, "\n\tworktree = ") :
						NULL;
	char *end = start ? strchr(start + 1, '\n') : NULL;

	if (!end || memmem(change->before.data, change->before.size, start, end + 1 - start))
		return;
	memmove(start, end, change->after.data + change->after.size + 1 - end);
	change->after.size -= end - start;
}

static bool may_change(const struct check *check, const char *entry)
{
	char *key __free = key_of(entry);
	const struct pinfold_git_key *known = pinfold_git_key_find(key);

	if (pinfold_strv_matches(&check->rule->mutable, key, FNM_CASEFOLD))
		return true;
	if (known && known->value == PINFOLD_GIT_SUBMODULE_TREE &&
	    !is_of_submodule(&check->change->file))
		return false;
	return known && (!known->own_only || check->change->own_repository) &&
	       !pinfold_strv_matches(&check->rule->locked, key, FNM_CASEFOLD);
}

static bool has_control(const char *text)
{
	while (*text && (!iscntrl((unsigned char)*text) || isspace((unsigned char)*text)))
		text++;
	return *text;
}

static bool is_ref(const char *text)
{
	return text[0] != '-' && !has_control(text) && !strpbrk(text, " \t\n\v\f\r");
}

static bool is_remote(const struct check *check, const char *name)
{
	char *key __free = pinfold_format("remote.%s.url", name);

	return json_object_get(check->keys, key);
}

/* Hooks and configuration are protected in a folder whose name ends in .git, and in no other. */
static bool is_harmless_url(const struct check *check, const char *url)
{
	enum pinfold_git_url kind = pinfold_git_url_classify(url);

	if (kind != PINFOLD_GIT_URL_LOCAL || check->change->own_repository)
		return kind != PINFOLD_GIT_URL_UNSAFE;
	return pinfold_text_ends(url, ".git") || pinfold_text_ends(url, ".git/");
}

static bool is_harmless_value(const struct check *check, enum pinfold_git_value kind,
			      const char *value)
{
	switch (kind) {
	case PINFOLD_GIT_WORD:
		return value[0] != '-' && pinfold_text_consists_of(value, PINFOLD_ALNUM "-");
	case PINFOLD_GIT_VERSION:
		return !strcmp(value, "0") || !strcmp(value, "1");
	case PINFOLD_GIT_TEXT:
		return !has_control(value);
	case PINFOLD_GIT_REF:
		return is_ref(value);
	case PINFOLD_GIT_TAG_OPTION:
		return !strcmp(value, "--tags") || !strcmp(value, "--no-tags");
	case PINFOLD_GIT_SUBMODULE_TREE:
		return false;
	case PINFOLD_GIT_URL:
		return is_harmless_url(check, value);
	case PINFOLD_GIT_REMOTE:
		return !strcmp(value, ".") || is_remote(check, value) ||
		       is_harmless_url(check, value);
	}
	return false;
}

/* Git uses the name of a remote without a url as its address, and a submodule's name as a path. */
static bool is_harmless_subsection(const struct check *check, const char *key)
{
	const char *first = strchr(key, '.'), *last = strrchr(key, '.');
	char *name __free = first == last ? NULL : pinfold_strndup(first + 1, last - first - 1);

	if (!name)
		return true;
	if (pinfold_text_starts(key, "remote."))
		return is_ref(name) && !strchr(name, ':') && is_remote(check, name);
	return name[0] != '-' && !has_control(name) && !strstr(name, "..");
}

static int check_value(const struct check *check, const char *entry, struct pinfold_error *why)
{
	char *key __free = key_of(entry);
	const char *value = entry[strlen(key)] ? entry + strlen(key) + 1 : "true";

	if (json_object_get(check->known, entry) ||
	    pinfold_strv_matches(&check->rule->mutable, key, FNM_CASEFOLD))
		return 0;
	if (is_harmless_subsection(check, key) &&
	    is_harmless_value(check, pinfold_git_key_find(key)->value, value))
		return 0;

	/* The value is left out: an address may hold a token. */
	return pinfold_error_set(
		why, "%.200s has a value that could make git run a command; set it outside Pinfold",
		key);
}

static int refuse_key(const char *entry, struct pinfold_error *why)
{
	char *key __free = key_of(entry);

	return pinfold_error_set(
		why,
		"%.200s is not among git's harmless keys; use git -c, or set it outside Pinfold",
		key);
}

/* The next entry from *@index on that must stay, or NULL. */
static const char *next_locked(const struct check *check, const struct pinfold_strv *entries,
			       size_t *index)
{
	while (*index < entries->count) {
		const char *entry = entries->items[(*index)++];

		if (!may_change(check, entry))
			return entry;
	}
	return NULL;
}

static void add_to_set(json_t *set, const char *text)
{
	if (json_object_set_new_nocheck(set, text, json_true()))
		abort();
}

static void add_keys(json_t *keys, const struct pinfold_strv *entries)
{
	pinfold_strv_for_each(entry, entries) {
		char *key __free = key_of(entry);

		add_to_set(keys, key);
	}
}

int pinfold_git_check_config_entries(const struct pinfold_rule *rule,
				     struct pinfold_git_change *change,
				     const struct pinfold_strv *before,
				     const struct pinfold_strv *after, struct pinfold_error *why)
{
	json_auto_t *known = json_object();
	json_auto_t *keys = json_object();
	const struct check check = { rule, change, known, keys };
	const char *locked;
	size_t index = 0;

	pinfold_strv_for_each(entry, before)
		add_to_set(known, entry);
	add_keys(keys, after);

	pinfold_strv_for_each(entry, after) {
		if (may_change(&check, entry)) {
			if (check_value(&check, entry, why))
				return -1;
			continue;
		}
		locked = next_locked(&check, before, &index);
		if (!locked || strcmp(locked, entry))
			return refuse_key(locked && json_object_get(known, entry) ? locked : entry,
					  why);
	}
	locked = next_locked(&check, before, &index);
	return locked ? refuse_key(locked, why) : 0;
}

/* The entries that tell git where to fetch from or push to. */
static void list_addresses(const struct pinfold_strv *entries, struct pinfold_strv *addresses)
{
	json_auto_t *keys = json_object();
	const struct check check = { .keys = keys };

	add_keys(keys, entries);
	pinfold_strv_clear(addresses);
	pinfold_strv_for_each(entry, entries) {
		char *key __free = key_of(entry);
		const struct pinfold_git_key *known = pinfold_git_key_find(key);
		const char *value = entry[strlen(key)] ? entry + strlen(key) + 1 : NULL;

		if (known && value &&
		    (known->value == PINFOLD_GIT_URL ||
		     (known->value == PINFOLD_GIT_REMOTE && strcmp(value, ".") &&
		      !is_remote(&check, value))))
			pinfold_strv_add(addresses, entry);
	}
}

static char *join_without(const struct pinfold_strv *entries, const char *key)
{
	struct pinfold_buffer rest __buffer = {};

	pinfold_strv_for_each(entry, entries)
		if (!pinfold_text_starts(entry, key) || entry[strlen(key)] != '\n')
			pinfold_buffer_printf(&rest, "%zu %s", strlen(entry), entry);
	return pinfold_buffer_take(&rest);
}

char *pinfold_git_config_sole_change(const struct pinfold_guard_change *change, const char *key)
{
	struct pinfold_strv before __strv = {}, after __strv = {};
	char *old_rest __free = NULL, *new_rest __free = NULL;
	const char *value;

	if (!strcasestr(change->after.data, strrchr(key, '.') + 1) ||
	    pinfold_git_parse_config(change->before.data, change->before.size, &before) ||
	    pinfold_git_parse_config(change->after.data, change->after.size, &after))
		return NULL;
	old_rest = join_without(&before, key);
	new_rest = join_without(&after, key);
	value = pinfold_git_config_value(&after, key);
	return value && !strcmp(old_rest, new_rest) ? pinfold_strdup(value) : NULL;
}

int pinfold_git_check_config(const struct pinfold_rule *rule, struct pinfold_git_change *change,
			     struct pinfold_error *why)
{
	struct pinfold_strv before __strv = {}, after __strv = {};

	if (pinfold_git_parse_config(change->file.before.data, change->file.before.size, &before))
		return pinfold_error_set(why, "the system's git can't read the present content");
	if (pinfold_git_parse_config(change->file.after.data, change->file.after.size, &after))
		return pinfold_error_set(why, "the system's git can't read the new content");
	if (pinfold_git_check_config_entries(rule, change, &before, &after, why))
		return -1;

	/* The same index would then be read as other entries than were checked. */
	change->changes_hash = pinfold_git_hash_size(&before) != pinfold_git_hash_size(&after);
	if (change->changes_hash && !change->own_repository)
		return refuse_key("core.repositoryformatversion", why);
	list_addresses(&before, &change->old_addresses);
	list_addresses(&after, &change->new_addresses);
	return pinfold_git_check_config_lines(&change->file, why);
}
