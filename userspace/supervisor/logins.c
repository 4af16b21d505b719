// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Beside each copy lies its base: the original as it was when the two last agreed. The base
 * shows which side has changed, even to a later run if this one is killed. The label can write
 * both the copy and the base, so neither is trusted.
 */
#include "supervisor/logins.h"

#include <event2/event.h>

#include "credentials/login_file.h"
#include "credentials/server_logins.h"
#include "guard/folder_entry.h"
#include "supervisor/login_merge.h"
#include "util/alloc.h"
#include "util/file.h"

#define PERIOD_MICROSECONDS 250000 /* polled, since inotify misses another machine's save */

struct login_file {
	char *copy;
	char *base;
	char *original;
	struct pinfold_login_shape shape;
	json_t *held;
	bool is_settings; /* copied only at launch, when it is known where its secrets are */
	struct pinfold_error fault; /* of the last sync, if it failed */
};

struct pinfold_logins {
	struct login_file *files;
	size_t count;
	int root;
};

/* Returns NULL unless the file holds JSON. *@there tells whether anything has that name. */
static json_t *read_private(int root, const char *path, bool *there)
{
	struct pinfold_folder_entry entry __folder_entry = PINFOLD_FOLDER_ENTRY_INIT;
	struct pinfold_content content = {};
	struct pinfold_error why;
	json_t *value = NULL;

	if (!pinfold_folder_entry_open(&entry, root, path, &why) &&
	    !pinfold_folder_entry_read(&entry, PINFOLD_LOGIN_BYTES_MAX, &content, &why))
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

/* Returns a new array. It is made for each reading, since a server may be added at any time. */
static json_t *held_in(const struct login_file *file, json_t *content)
{
	json_t *held = pinfold_must(json_array());

	for (size_t i = 0; i < json_array_size(file->held); i++)
		pinfold_server_logins_add(held, json_array_get(file->held, i), content);
	return held;
}

static json_t *masked(const struct login_file *file, json_t *real)
{
	json_auto_t *held = held_in(file, real);
	json_t *content = json_deep_copy(real);

	for (size_t i = 0; i < json_array_size(held); i++)
		pinfold_login_mask(json_array_get(held, i), content);
	return content;
}

static void unmask(const struct login_file *file, json_t *content, json_t *original)
{
	json_auto_t *held = held_in(file, original);

	for (size_t i = 0; i < json_array_size(held); i++)
		pinfold_login_unmask(json_array_get(held, i), content, original);
}

static bool lacks_login(const struct login_file *file, json_t *copy, json_t *original)
{
	json_auto_t *held = held_in(file, original);

	for (size_t i = 0; i < json_array_size(held); i++)
		if (pinfold_login_has_secret(json_array_get(held, i), original) &&
		    !pinfold_login_has_secret(json_array_get(held, i), copy))
			return true;
	return false;
}

/* @real is the file as it was read. A proxy may have renewed the login since, under its lock. */
static int save_original(const struct login_file *file, const json_t *value, json_t *real,
			 struct pinfold_error *err)
{
	int lock __close = json_array_size(file->held) ? pinfold_login_lock(file->original) : -1;
	json_auto_t *now = lock >= 0 ? pinfold_login_load(file->original) : json_incref(real);
	json_auto_t *content = json_deep_copy(value);

	if (json_array_size(file->held) && (lock < 0 || !json_equal(now, real)))
		return pinfold_error_set(err, "can't save a renewed login in %s, which is in use",
					 file->original);
	unmask(file, content, real);
	if (pinfold_login_write(file->original, content))
		return pinfold_error_errno(err, "can't save the renewed login in %s",
					   file->original);
	return 0;
}

/*
 * Another run may be syncing the same files. Reading them in the reverse of the order in which
 * they are written makes a half-done sync look like a change to the original, which is harmless.
 */
static int reconcile(int root, const struct login_file *file, bool starting,
		     struct pinfold_error *err)
{
	bool has_base, has_copy;
	json_auto_t *base = read_private(root, file->base, &has_base);
	json_auto_t *inner = read_private(root, file->copy, &has_copy);
	char *text __free = pinfold_file_read(AT_FDCWD, file->original, PINFOLD_LOGIN_BYTES_MAX,
					      NULL);
	bool logged_out = !text && errno == ENOENT;
	json_auto_t *real = text ? json_loads(text, 0, NULL) : NULL;
	json_auto_t *outer = masked(file, real), *original = json_deep_copy(outer);
	json_auto_t *copy = json_deep_copy(inner);

	/* Some agents save in place, so a file may be half written. Try again later. */
	if ((!outer && !logged_out) || (!inner && has_copy && !starting))
		return 0;
	/* A label can't log in to where the proxy holds a login, so a logout there doesn't last. */
	if (starting && (!inner || lacks_login(file, inner, outer))) {
		json_t *fresh = json_deep_copy(outer);

		/* Its own logins to other providers stay. */
		if (file->shape.container)
			json_object_update_missing(json_object_get(fresh, file->shape.container),
						   json_object_get(copy, file->shape.container));
		else if (file->shape.member_tokens.count)
			json_object_update_missing(fresh, copy);
		json_decref(copy);
		copy = fresh;
	}
	pinfold_login_merge(&file->shape, base, &original, &copy);

	unmask(file, original, outer);
	if (!pinfold_login_same(original, outer) && save_original(file, original, real, err))
		return -1;
	if (!pinfold_login_same(copy, inner) && save_private(root, file->copy, copy, err))
		return -1;
	return pinfold_login_same(original, base) ? 0 :
						    save_private(root, file->base, original, err);
}

/* The command has the terminal, so a failure is printed only at the end, if it still stands. */
static void sync_all(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct pinfold_logins *logins = data;

	for (size_t i = 0; i < logins->count; i++) {
		struct login_file *file = &logins->files[i];

		if (!file->is_settings && !reconcile(logins->root, file, false, &file->fault))
			file->fault.text[0] = '\0';
	}
}

struct pinfold_logins *pinfold_logins_new(void)
{
	struct pinfold_logins *logins = pinfold_alloc(1, sizeof(*logins));

	logins->root = open("/", O_PATH | O_CLOEXEC);
	return logins;
}

int pinfold_logins_add(struct pinfold_logins *logins, const char *copy, const char *original,
		       const struct pinfold_strv *key_paths, json_t *held,
		       struct pinfold_error *err)
{
	struct login_file *file = pinfold_append(logins->files, logins->count);

	file->base = pinfold_format("%s.base", copy);
	file->copy = pinfold_strdup(copy);
	file->original = pinfold_strdup(original);
	file->held = json_incref(held);
	file->is_settings = !key_paths->count;
	for (size_t i = 0; i < json_array_size(held); i++)
		file->is_settings &= !json_object_get(json_array_get(held, i), "access_token");
	pinfold_strv_for_each(key_path, key_paths)
		pinfold_login_shape_add(&file->shape, key_path);
	return reconcile(logins->root, file, true, err);
}

struct event *pinfold_logins_start(struct pinfold_logins *logins, struct event_base *loop)
{
	struct event *timer = pinfold_must(event_new(loop, -1, EV_PERSIST, sync_all, logins));

	if (logins->count)
		event_add(timer, &(struct timeval){ .tv_usec = PERIOD_MICROSECONDS });
	return timer;
}

void pinfold_logins_finish(struct pinfold_logins *logins)
{
	sync_all(-1, 0, logins);
	for (size_t i = 0; i < logins->count; i++)
		if (logins->files[i].fault.text[0])
			pinfold_error_print(&logins->files[i].fault);
}

void pinfold_logins_free(struct pinfold_logins *logins)
{
	for (size_t i = 0; i < logins->count; i++) {
		free(logins->files[i].copy);
		free(logins->files[i].base);
		free(logins->files[i].original);
		pinfold_login_shape_clear(&logins->files[i].shape);
		json_decref(logins->files[i].held);
	}
	free(logins->files);
	pinfold_closep(&logins->root);
	free(logins);
}
