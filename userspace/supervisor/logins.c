// SPDX-License-Identifier: GPL-2.0-only
/*
 * Beside each copy lies its base: the original as it was when the two last agreed.
 * That tells which side has changed, also to a later run if this one is killed.
 *
 * The label can write the copy and the base, so neither is trusted. All that leaves
 * them is a string or a number at a token's key path, for a login that the original has.
 */
#include "supervisor/logins.h"

#include <event2/event.h>

#include "guard/folder_entry.h"
#include "launch/state_files.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define LOGIN_BYTES_MAX (1 << 20)
#define PERIOD_MICROSECONDS 250000 /* polled, since inotify misses another machine's save */
#define EACH "*."

struct login_file {
	char *copy;
	char *base;
	char *original;
	struct pinfold_strv tokens; /* key paths within one login */
	bool several; /* each member of the file is a login */
	struct pinfold_error fault; /* of the last look, if it failed */
};

struct pinfold_logins {
	struct login_file *files;
	size_t count;
	int root;
	struct event *timer;
};

/* An array's keys are numbers. */
static json_t *member(const json_t *value, const char *key)
{
	return json_is_array(value) ? json_array_get(value, atoi(key)) :
				      json_object_get(value, key);
}

static bool same(const json_t *one, const json_t *other)
{
	return one == other || json_equal(one, other);
}

/* Returns the object that holds the last key of @path, or NULL, and points @key at that. */
static json_t *holder(json_t *login, const char *path, const char **key)
{
	const char *dot;

	for (*key = path; (dot = strchr(*key, '.')); *key = dot + 1)
		login = json_object_getn(login, *key, dot - *key);
	return json_is_object(login) ? login : NULL;
}

static json_t *token_at(json_t *login, const char *path)
{
	const char *key;
	json_t *object = holder(login, path, &key);
	json_t *token = json_object_get(object, key);

	return json_is_number(token) || json_string_length(token) ? token : NULL;
}

/* Whether a string that both have differs, such as an account, a server or a client. */
static bool conflict(json_t *one, json_t *other)
{
	const char *key;
	json_t *value;

	json_object_foreach(one, key, value)
		if (conflict(value, json_object_get(other, key)))
			return true;
	return json_is_string(one) && json_is_string(other) && !json_equal(one, other);
}

/* Returns a new login: @original with the tokens of @copy. NULL unless @copy renews it. */
static json_t *renewed(const struct login_file *file, json_t *original, json_t *copy)
{
	json_auto_t *login = json_deep_copy(original);
	bool has_token = false;

	pinfold_strv_for_each(path, &file->tokens) {
		const char *key;
		json_t *object = holder(login, path, &key);
		json_t *token = token_at(copy, path);

		has_token |= token && token_at(original, path);
		if (object && token)
			json_object_set(object, key, token);
	}
	return has_token && !conflict(login, copy) ? json_incref(login) : NULL;
}

/* A change outside wins. A login that was made in the label stays there. */
static void merge_login(const struct login_file *file, json_t *base, json_t **original,
			json_t **copy)
{
	json_t *login;

	if (!same(*original, base)) {
		json_decref(*copy);
		*copy = json_incref(*original);
		return;
	}
	login = renewed(file, *original, *copy);
	if (login) {
		json_decref(*original);
		*original = login;
	}
}

static void merge_member(const struct login_file *file, const char *key, json_t *base,
			 json_t *original, json_t *copy)
{
	json_auto_t *outer = json_incref(member(original, key));
	json_auto_t *inner = json_incref(member(copy, key));

	merge_login(file, member(base, key), &outer, &inner);
	if (json_is_array(original)) {
		json_array_set(original, atoi(key), outer);
		return;
	}
	if (outer)
		json_object_set(original, key, outer);
	if (inner)
		json_object_set(copy, key, inner);
	else
		json_object_del(copy, key);
}

static void merge(const struct login_file *file, json_t *base, json_t **original, json_t **copy)
{
	bool changed = !same(*original, base);
	json_auto_t *keys = NULL;
	const char *key;
	json_t *value;

	if (file->several && json_is_object(*original) && json_is_object(*copy)) {
		keys = pinfold_must(json_copy(*original));
		json_object_update(keys, base);
		json_object_foreach(keys, key, value)
			merge_member(file, key, base, *original, *copy);
	} else if (file->several && json_is_array(*original) && !changed) {
		for (size_t i = 0; i < json_array_size(*original); i++) {
			char *index __free = pinfold_format("%zu", i);

			merge_member(file, index, base, *original, *copy);
		}
	} else {
		merge_login(file, base, original, copy);
	}
}

/* Returns NULL for all but JSON. @there says whether the name is taken. */
static json_t *read_private(int root, const char *path, bool *there)
{
	struct pinfold_folder_entry entry __folder_entry = PINFOLD_FOLDER_ENTRY_INIT;
	struct pinfold_content content = {};
	struct pinfold_error why;
	json_t *value = NULL;

	if (!pinfold_folder_entry_open(&entry, root, path, &why) &&
	    !pinfold_folder_entry_read(&entry, LOGIN_BYTES_MAX, &content, &why))
		value = json_loadb(content.data, content.size, 0, NULL);
	*there = entry.status.st_ino;
	free(content.data);
	return value;
}

static int save(int dir, const char *path, const json_t *value)
{
	char *text __free = pinfold_must(json_dumps(value, JSON_INDENT(2)));

	return pinfold_file_replace(dir, path, 0600, text, strlen(text));
}

/* A NULL @value removes the file. */
static int save_private(int root, const char *path, const json_t *value, struct pinfold_error *err)
{
	struct pinfold_folder_entry entry __folder_entry = PINFOLD_FOLDER_ENTRY_INIT;

	if (pinfold_folder_entry_open(&entry, root, path, err) ||
	    (value ? save(entry.folder, entry.name, value) :
		     unlinkat(entry.folder, entry.name, 0) && errno != ENOENT))
		return pinfold_error_errno(err, "can't make %s ('pinfold clean' starts afresh)",
					   path);
	return 0;
}

static int save_original(const char *path, const json_t *value, struct pinfold_error *err)
{
	char *target __free = realpath(path, NULL);

	if (!target || save(AT_FDCWD, target, value))
		return pinfold_error_errno(err, "can't save the renewed login in %s", path);
	return 0;
}

/*
 * Reads in the opposite order to that of the writes. Another run that is between two
 * of them then seems to have changed the original, which is safe to copy again.
 */
static int reconcile(int root, const struct login_file *file, bool starting,
		     struct pinfold_error *err)
{
	bool has_base, has_copy;
	json_auto_t *base = read_private(root, file->base, &has_base);
	json_auto_t *inner = read_private(root, file->copy, &has_copy);
	char *text __free = pinfold_file_read(AT_FDCWD, file->original, LOGIN_BYTES_MAX, NULL);
	bool logged_out = !text && errno == ENOENT;
	json_auto_t *outer = text ? json_loads(text, 0, NULL) : NULL;
	json_auto_t *original = json_deep_copy(outer);
	json_auto_t *copy = json_deep_copy(inner);

	/* Some agents save in place, and may be halfway. */
	if ((!outer && !logged_out) || (!inner && has_copy && !starting))
		return 0;
	if (!inner && starting)
		copy = json_deep_copy(outer);
	merge(file, base, &original, &copy);

	if (!same(original, outer) && save_original(file->original, original, err))
		return -1;
	if (!same(copy, inner) && save_private(root, file->copy, copy, err))
		return -1;
	return same(original, base) ? 0 : save_private(root, file->base, original, err);
}

/* The terminal is the command's, so a fault is kept for the end, and the next look tries again. */
static void look(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct pinfold_logins *logins = data;

	for (size_t i = 0; i < logins->count; i++) {
		struct login_file *file = &logins->files[i];

		if (!reconcile(logins->root, file, false, &file->fault))
			file->fault.text[0] = '\0';
	}
}

static int add_file(struct pinfold_logins *logins, const struct pinfold_setup *setup,
		    const struct pinfold_setting *copy, struct pinfold_error *err)
{
	const struct pinfold_settings *tokens = &setup->generation.policy.state_tokens;
	char *path __free = pinfold_facts_substitute(&setup->context.facts, copy->name);
	char *original __free = pinfold_state_files_original(setup, copy->value);
	struct login_file *file;

	if (!path || !original)
		return 0;
	file = pinfold_append(logins->files, logins->count);
	file->base = pinfold_format("%s.base", path);
	file->copy = pinfold_take(path);
	file->original = pinfold_take(original);
	for (size_t i = 0; i < tokens->count; i++) {
		const char *key_path = tokens->items[i].value;
		bool each = pinfold_text_starts(key_path, EACH);

		if (strcmp(tokens->items[i].name, copy->name))
			continue;
		file->several |= each;
		pinfold_strv_add(&file->tokens, key_path + (each ? strlen(EACH) : 0));
	}
	return reconcile(logins->root, file, true, err);
}

static void release(struct pinfold_logins *logins)
{
	for (size_t i = 0; i < logins->count; i++) {
		free(logins->files[i].copy);
		free(logins->files[i].base);
		free(logins->files[i].original);
		pinfold_strv_clear(&logins->files[i].tokens);
	}
	free(logins->files);
	event_free(logins->timer);
	pinfold_closep(&logins->root);
	free(logins);
}

struct pinfold_logins *pinfold_logins_watch(struct pinfold_run *run, struct pinfold_error *err)
{
	const struct timeval period = { .tv_usec = PERIOD_MICROSECONDS };
	const struct pinfold_policy *policy = &run->setup.generation.policy;
	struct pinfold_logins *logins = pinfold_alloc(1, sizeof(*logins));

	logins->root = open("/", O_PATH | O_CLOEXEC);
	logins->timer = pinfold_must(event_new(run->loop, -1, EV_PERSIST, look, logins));
	for (size_t i = 0; i < policy->state_copies.count; i++) {
		const struct pinfold_setting *copy = &policy->state_copies.items[i];

		if (pinfold_settings_find(&policy->state_tokens, copy->name) &&
		    add_file(logins, &run->setup, copy, err)) {
			release(logins);
			return NULL;
		}
	}
	if (logins->count)
		event_add(logins->timer, &period);
	return logins;
}

void pinfold_logins_free(struct pinfold_logins *logins)
{
	look(-1, 0, logins);
	for (size_t i = 0; i < logins->count; i++)
		if (logins->files[i].fault.text[0])
			pinfold_error_print(&logins->files[i].fault);
	release(logins);
}
