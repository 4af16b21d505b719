// SPDX-License-Identifier: GPL-2.0-or-later
#include "credentials/login_file.h"

#include <sys/file.h>

#include "credentials/placeholder.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"

const char *const pinfold_login_secrets[] = { "key", "access_token", "refresh_token", "id_token",
					      NULL };

static const char *const times[] = { "expires", "refresh_expires", "renewed", NULL };

json_t *pinfold_login_container(json_t *content, const char *path, const char **key)
{
	struct pinfold_buffer name __buffer = {};

	for (*key = path; *path; path++) {
		if (*path != '.') {
			path += *path == '\\' && path[1];
			pinfold_buffer_add(&name, path, 1);
			continue;
		}
		content = json_is_array(content) ?
				  json_array_get(content, atoi(pinfold_buffer_text(&name))) :
				  json_object_get(content, pinfold_buffer_text(&name));
		name.length = 0;
		*key = path + 1;
	}
	return content;
}

json_t *pinfold_login_parent(json_t *content, const char *path, const char **key)
{
	json_t *container = pinfold_login_container(content, path, key);

	return json_is_object(container) ? container : NULL;
}

char *pinfold_login_key_path(const char *key_path, const char *key)
{
	struct pinfold_buffer text = {};

	pinfold_buffer_printf(&text, "%s%s", key_path, *key_path ? "." : "");
	for (; *key; key++)
		pinfold_buffer_printf(&text, strchr(".\\", *key) ? "\\%c" : "%c", *key);
	return pinfold_buffer_take(&text);
}

static json_t *get(const json_t *login, json_t *content, const char *kind)
{
	const char *path = pinfold_json_string(login, kind), *key;
	json_t *parent = pinfold_login_parent(content, path, &key);

	return *path ? json_object_get(parent, key) : NULL;
}

const char *pinfold_login_text(const json_t *login, json_t *content, const char *kind)
{
	return json_string_value(get(login, content, kind));
}

const char *pinfold_login_secret(const json_t *login, json_t *content, const char *kind)
{
	const char *secret = pinfold_login_text(login, content, kind);
	const json_t *url = json_object_get(login, "url");

	if (url && !json_equal(url, get(login, content, "server")))
		return NULL;
	return secret && *secret && pinfold_text_is_printable(secret) ? secret : NULL;
}

const char *pinfold_login_secret_name(const json_t *login, const char *kind)
{
	return pinfold_json_string(login, kind);
}

bool pinfold_login_has_secret(const json_t *login, json_t *content)
{
	for (const char *const *kind = pinfold_login_secrets; *kind; kind++)
		if (pinfold_login_secret(login, content, *kind))
			return true;
	return false;
}

void pinfold_login_set(const json_t *login, json_t *content, const char *kind, json_t *value)
{
	const char *path = pinfold_json_string(login, kind), *key;
	json_t *parent = pinfold_login_parent(content, path, &key);

	if (*path && value)
		json_object_set(parent, key, value);
	else if (*path)
		json_object_del(parent, key);
	json_decref(value);
}

/* An agent's file of settings may be large, and seldom has a key, so look before parsing. */
static bool may_have_secret(const json_t *login, const char *text)
{
	for (const char *const *kind = pinfold_login_secrets; *kind; kind++) {
		const char *path = json_string_value(json_object_get(login, *kind));

		if (path && strstr(text, strrchr(path, '.') ? strrchr(path, '.') + 1 : path))
			return true;
	}
	return false;
}

json_t *pinfold_login_load(const char *path)
{
	char *text __free = pinfold_file_read(AT_FDCWD, path, PINFOLD_LOGIN_BYTES_MAX, NULL);

	return text ? json_loads(text, 0, NULL) : NULL;
}

json_t *pinfold_login_read(const json_t *login, const char *path)
{
	char *text __free = pinfold_file_read(AT_FDCWD, path, PINFOLD_LOGIN_BYTES_MAX, NULL);
	json_auto_t *content = text && may_have_secret(login, text) ? json_loads(text, 0, NULL) :
								      NULL;

	return pinfold_login_has_secret(login, content) ? json_incref(content) : NULL;
}

int pinfold_login_write(const char *path, const json_t *content)
{
	char *text __free = pinfold_must(json_dumps(content, JSON_INDENT(2)));
	char *target __free = realpath(path, NULL);

	return target ? pinfold_file_replace(AT_FDCWD, target, 0600, text, strlen(text)) : -1;
}

void pinfold_login_mask(const json_t *login, json_t *content)
{
	for (const char *const *kind = pinfold_login_secrets; *kind; kind++) {
		const char *secret = pinfold_login_text(login, content, *kind);
		char *placeholder __free = NULL;

		if (!secret)
			continue;
		placeholder = pinfold_placeholder_make(pinfold_login_secret_name(login, *kind),
						       secret);
		pinfold_login_set(login, content, *kind, json_string(placeholder));
	}
}

void pinfold_login_unmask(const json_t *login, json_t *content, json_t *original)
{
	for (const char *const *kind = pinfold_login_secrets; *kind; kind++)
		pinfold_login_set(login, content, *kind, json_incref(get(login, original, *kind)));
	for (const char *const *kind = times; *kind; kind++)
		pinfold_login_set(login, content, *kind, json_incref(get(login, original, *kind)));
}

int pinfold_login_lock(const char *path)
{
	char *target __free = realpath(path, NULL);
	char *name __free = pinfold_format("%s.lock", target ?: path);
	int lock __close = open(name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);

	return lock < 0 || flock(lock, LOCK_EX | LOCK_NB) ? -1 : pinfold_take_fd(&lock);
}
