// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/warm_caches.h"

#include <ctype.h>
#include <glob.h>
#include <resolv.h>

#include "launch/private_files.h"
#include "rules/glob.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define LOCK_BYTES_MAX (64 << 20)
#define SHA512_BYTES 64
#define WORD "%255[-+._~/a-zA-Z0-9]"

/* Each adds the paths in its cache of what the text of a lock file names. */
static void find_npm(char *lock, const char *cache __maybe_unused, struct pinfold_strv *paths)
{
	for (char *line; (line = strsep(&lock, "\n"));) {
		char encoded[128];
		unsigned char digest[sizeof(encoded)];
		struct pinfold_buffer path = {};

		if (sscanf(line, " \"integrity\": \"sha512-%127[^\" ]", encoded) != 1 ||
		    b64_pton(encoded, digest, sizeof(digest)) != SHA512_BYTES)
			continue;
		pinfold_buffer_puts(&path, "sha512");
		for (size_t i = 0; i < SHA512_BYTES; i++)
			pinfold_buffer_printf(&path, "%s%02x", i < 3 ? "/" : "", digest[i]);
		pinfold_strv_take(paths, pinfold_buffer_take(&path));
	}
}

static void find_crates(char *lock, const char *cache, struct pinfold_strv *paths)
{
	char *pattern __free = pinfold_glob_join(cache, "*");
	glob_t registries __cleanup(globfree) = {};
	char name[256] = "", version[256];

	glob(pattern, GLOB_ONLYDIR, NULL, &registries);
	for (char *line; (line = strsep(&lock, "\n"));) {
		sscanf(line, "name = \"" WORD, name);
		if (sscanf(line, "version = \"" WORD, version) != 1)
			continue;
		for (size_t i = 0; i < registries.gl_pathc; i++)
			pinfold_strv_take(paths, pinfold_format("%s/%s-%s.crate",
								basename(registries.gl_pathv[i]),
								name, version));
	}
}

static void find_modules(char *lock, const char *cache __maybe_unused, struct pinfold_strv *paths)
{
	for (char *line; (line = strsep(&lock, "\n"));) {
		char module[256], version[256], *plain __free = NULL, *rest;
		struct pinfold_buffer path = {};

		if (sscanf(line, WORD " " WORD, module, version) != 2)
			continue;
		rest = strchr(version, '/');
		plain = pinfold_format("%s/@v/%.*s.%s", module, (int)strcspn(version, "/"), version,
				       rest ? "mod" : "zip");
		for (const char *at = plain; *at; at++)
			pinfold_buffer_printf(&path, isupper(*at) ? "!%c" : "%c", tolower(*at));
		pinfold_strv_take(paths, pinfold_buffer_take(&path));
	}
}

static const struct cache {
	const char *lock, *own, *private;
	void (*find)(char *lock, const char *cache, struct pinfold_strv *paths);
} caches[] = {
	{ "package-lock.json", "~/.npm/_cacache/content-v2", "$CACHE/npm/_cacache/content-v2",
	  find_npm },
	{ "Cargo.lock", "~/.cargo/registry/cache", "$CACHE/cargo/registry/cache", find_crates },
	{ "go.sum", "~/go/pkg/mod/cache/download", "$CACHE/go/pkg/mod/cache/download",
	  find_modules },
};

/* A label may have written the lock file. A link gives it nothing, since its target is what is judged. */
static void link_locked(const struct cache *cache, const char *own, const char *private,
			const char *project)
{
	char *name __free = pinfold_path_join(project, cache->lock);
	int fd __close = open(name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	char *lock __free = fd < 0 ? NULL : pinfold_fd_read(fd, LOCK_BYTES_MAX, NULL);
	struct pinfold_strv paths __strv = {};

	cache->find(lock, own, &paths);
	pinfold_strv_for_each(path, &paths) {
		char *place __free = pinfold_format("%s/%s", private, path);
		char *target __free = pinfold_format("%s/%s", own, path);

		if (strstr(path, ".."))
			continue;
		if (access(target, F_OK))
			pinfold_private_drop_dangling(place, target);
		else if (access(place, F_OK))
			pinfold_private_link(place, target);
	}
}

void pinfold_warm_caches_link(const struct pinfold_setup *setup)
{
	const struct pinfold_facts *facts = &setup->context.facts;
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
	const char *repository = pinfold_facts_get(facts, PINFOLD_FACT_REPOSITORY);

	for (const struct cache *cache = caches; cache < caches + ARRAY_SIZE(caches); cache++) {
		char *own __free = pinfold_facts_substitute(facts, cache->own);
		char *private __free = pinfold_facts_substitute(facts, cache->private);

		if (!workspace || !own || !private || access(own, F_OK) ||
		    !pinfold_rulebook_find(&setup->generation.book, PINFOLD_RULE_READ, own))
			continue;
		link_locked(cache, own, private, workspace);
		if (repository && strcmp(repository, workspace))
			link_locked(cache, own, private, repository);
	}
}
