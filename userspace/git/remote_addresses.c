// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/remote_addresses.h"

#include <fcntl.h>
#include <fnmatch.h>

#include "git/plumbing.h"
#include "rules/host.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

/* Takes SCHEME://[USER@]HOST[:PORT]/PATH and [USER@]HOST:PATH, and cuts @address up. */
static json_t *describe(const char *name, char *address)
{
	char *scheme = strstr(address, "://"), *path = scheme ? scheme + strlen("://") : address;
	char *authority = strsep(&path, scheme ? "/" : ":");
	char *place = strrchr(authority, '@') ? strrchr(authority, '@') + 1 : authority;
	struct pinfold_host host;
	size_t length;

	if (!path || pinfold_host_parse(&host, strsep(&place, ":")))
		return NULL;
	path += strspn(path, "/");
	for (length = strlen(path); length && path[length - 1] == '/';)
		path[--length] = '\0';
	if (pinfold_text_ends(path, ".git"))
		path[length - strlen(".git")] = '\0';
	if (!*path || !pinfold_text_consists_of(path, PINFOLD_ALNUM "/.-_~"))
		return NULL;
	return json_pack("{so ss ss}", "name", pinfold_text_json(name), "host", host.name, "path",
			 path);
}

json_t *pinfold_remote_addresses_read(const struct pinfold_facts *facts)
{
	const struct pinfold_strv *git_dirs = &facts->values[PINFOLD_FACT_GIT_DIRS];
	json_t *remotes = pinfold_must(json_array());
	struct pinfold_strv entries __strv = {};

	pinfold_strv_for_each(git_dir, git_dirs) {
		char *config __free = pinfold_path_join(git_dir, "config");
		int fd __close = open(config, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

		if (fd >= 0)
			pinfold_git_read_config(fd, &entries);
	}
	pinfold_strv_for_each(entry, &entries) {
		char *address = entry, *key = strsep(&address, "\n");

		if (!address || fnmatch("remote.*.url", key, 0))
			continue;
		*strrchr(key, '.') = '\0';
		json_array_append_new(remotes, describe(key + strlen("remote."), address));
	}
	return remotes;
}
