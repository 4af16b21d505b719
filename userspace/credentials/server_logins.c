// SPDX-License-Identifier: GPL-2.0-or-later
#include "credentials/server_logins.h"

#include <fnmatch.h>

#include "credentials/login_file.h"
#include "rules/url.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

/*
 * One host may serve several people, each beneath a path. A last segment that only names the
 * protocol or its version isn't part of that: its server has other paths beside it.
 */
static json_t *folder_of(const char *url)
{
	struct evhttp_uri *uri __uri = pinfold_url_parse(url);
	char *path __free = pinfold_strdup(evhttp_uri_get_path(uri) ?: ""), *slash;

	while (pinfold_text_ends(path, "/"))
		*strrchr(path, '/') = '\0';
	slash = strrchr(path, '/');
	if (slash && !fnmatch("/@(mcp|sse|v+([0-9.]))", slash, FNM_EXTMATCH))
		*slash = '\0';
	return json_string(*path ? path : "/");
}

/* Returns whether the proxy can guard what goes to @url. */
static bool add_place(json_t *hosts, json_t *folders, const char *url)
{
	char *host __free = pinfold_url_credential_host(url ?: "");

	return host && !json_array_append_new(folders, folder_of(url)) &&
	       !json_array_append_new(hosts, json_string(host));
}

static void add_member(json_t *logins, json_t *login, json_t *content, const char *member)
{
	json_auto_t *own = pinfold_must(json_deep_copy(login));
	json_auto_t *hosts = json_array(), *folders = json_array();
	char *step __free = pinfold_login_key_path("", member);
	const char *kind, *url;
	json_t *value;

	json_object_foreach(own, kind, value) {
		const char *path = json_string_value(value), *star = strchr(path, '*');
		char *filled __free = NULL;

		if (!star || !strcmp(kind, "file") || !strcmp(kind, "lock"))
			continue;
		filled = pinfold_format("%.*s%s%s", (int)(star - path), path, step, star + 1);
		json_string_set(value, filled);
	}
	url = pinfold_login_text(own, content, "server");
	if (!pinfold_login_has_secret(own, content) || !add_place(hosts, folders, url))
		return;
	add_place(hosts, folders, pinfold_login_text(own, content, "issuer"));
	json_object_set_new(own, "url", json_string(url));
	json_object_set(own, "hosts", hosts);
	json_object_set(own, "folders", folders);
	json_array_append(logins, own);
}

void pinfold_server_logins_add(json_t *logins, json_t *login, json_t *content)
{
	const char *server = pinfold_json_string(login, "server"), *key;
	char *start __free = pinfold_strndup(server, strcspn(server, "*"));
	json_t *members = pinfold_login_container(content, start, &key), *member;

	if (!*server) {
		json_array_append(logins, login);
		return;
	}
	json_object_foreach(members, key, member)
		add_member(logins, login, content, key);
	for (size_t i = 0; i < json_array_size(members); i++) {
		char *index __free = pinfold_format("%zu", i);

		add_member(logins, login, content, index);
	}
}
