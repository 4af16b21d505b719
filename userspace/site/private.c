// SPDX-License-Identifier: GPL-2.0-only
#include "site/private.h"

#include <fts.h>

#include "site/lookup.h"
#include "site/project.h"
#include "util/alloc.h"
#include "util/path.h"

#define CACHE_DIR ".cache"
#define STATE_DIR ".local/state"

/* Short, because the path of a socket in it has room for 107 bytes. */
static char *tmp_root(int root, uid_t uid)
{
	char *tmp __free = pinfold_path_resolve(root, "/tmp", NULL);

	return pinfold_format("%s/pinfold-%u", tmp, uid);
}

static char *own_folder(int root, const char *base, const char *beneath)
{
	char *path __free = pinfold_format("%s/%s/pinfold", base, beneath);

	return pinfold_path_resolve(root, path, NULL);
}

/* The XDG variables are not consulted: every run must hide the same places from its label. */
void pinfold_private_hide(struct pinfold_site *site, int root, uid_t uid)
{
	char *tmp __free = tmp_root(root, uid);

	pinfold_site_add(site, PINFOLD_FACT_PINFOLD_DATA, tmp);
	pinfold_strv_for_each(home, &site->facts[PINFOLD_FACT_HOME]) {
		char *cache __free = own_folder(root, home, CACHE_DIR);
		char *state __free = own_folder(root, home, STATE_DIR);

		pinfold_site_add(site, PINFOLD_FACT_PINFOLD_DATA, cache);
		pinfold_site_add(site, PINFOLD_FACT_PINFOLD_DATA, state);
	}
}

/* Under `sudo -E`, nothing of root's is left in the home of another. */
static int make_in_home(const char *path)
{
	char *parent __free = pinfold_path_parent(path);
	struct stat st;

	if (!stat(path, &st))
		return S_ISDIR(st.st_mode) && st.st_uid == geteuid() ? 0 : -1;
	if (errno != ENOENT || make_in_home(parent))
		return -1;
	return mkdir(path, 0700) && errno != EEXIST ? -1 : 0;
}

/* Takes the lowest free number, so that most runs in a project have the very same rules. */
static int make_tmpdir(const char *parent, char **path, struct pinfold_error *err)
{
	struct stat st;

	if ((mkdir(parent, 0700) && errno != EEXIST) || lstat(parent, &st))
		return pinfold_error_errno(err, "can't make %s", parent);
	if (!S_ISDIR(st.st_mode) || st.st_uid != geteuid() || st.st_mode & 0022)
		return pinfold_error_set(err, "%s is not a folder of yours alone: remove it",
					 parent);
	for (unsigned int number = 1; mkdir(*path, 0700); number++) {
		if (errno != EEXIST)
			return pinfold_error_errno(err, "can't make %s", *path);
		free(*path);
		*path = pinfold_format("%s/%u", parent, number);
	}
	return 0;
}

static void add_beneath(struct pinfold_site *site, enum pinfold_fact fact, const char *folder,
			const char *name)
{
	char *path __free = pinfold_path_join(folder, name);

	pinfold_site_add(site, fact, path);
}

int pinfold_private_add(struct pinfold_site *site, int root, const char *tmpdir, bool create,
			struct pinfold_error *err)
{
	const char *home = pinfold_site_get(site, PINFOLD_FACT_HOME);
	char *parent __free = tmp_root(root, geteuid());
	char *tmp __free = tmpdir ? pinfold_strdup(tmpdir) : pinfold_path_join(parent, "0");
	char *project __free = pinfold_project_name(site);
	char *caches __free = own_folder(root, home, CACHE_DIR);
	char *cache __free = pinfold_path_join(caches, project);
	char *state __free = own_folder(root, home, STATE_DIR);
	char *agents __free = pinfold_path_join(state, "agents");
	char *denials __free = NULL;

	if (create && make_tmpdir(parent, &tmp, err))
		return -1;
	denials = pinfold_format("%s.denials", tmp);
	pinfold_site_add(site, PINFOLD_FACT_TMPDIR, tmp);
	pinfold_site_add(site, PINFOLD_FACT_DENIALS, denials);
	add_beneath(site, PINFOLD_FACT_STATE, agents, project);

	/* Where the home can't be written, the cache lasts for the one run. */
	if (create && make_in_home(cache))
		add_beneath(site, PINFOLD_FACT_CACHE, tmp, "cache");
	else
		pinfold_site_add(site, PINFOLD_FACT_CACHE, cache);
	return 0;
}

char *pinfold_private_tables(const struct pinfold_site *site, int root)
{
	char *caches __free = own_folder(root, pinfold_site_get(site, PINFOLD_FACT_HOME),
					 CACHE_DIR);
	char *tables = pinfold_path_join(caches, "tables");

	if (!make_in_home(tables))
		return tables;
	free(tables);
	return NULL;
}

void pinfold_private_remove_tree(const char *path)
{
	FTS *tree = fts_open((char *[]){ (char *)path, NULL },
			     FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR, NULL);
	FTSENT *entry;

	if (!tree)
		return;
	while ((entry = fts_read(tree))) {
		/* Go and others leave their folders read-only. */
		if (entry->fts_info != FTS_D)
			remove(entry->fts_accpath);
		else if (fchmodat(AT_FDCWD, entry->fts_accpath, 0700, AT_SYMLINK_NOFOLLOW))
			fts_set(tree, entry, FTS_SKIP);
	}
	fts_close(tree);
}

void pinfold_private_remove(const struct pinfold_site *site)
{
	unlink(pinfold_site_get(site, PINFOLD_FACT_DENIALS));
	pinfold_private_remove_tree(pinfold_site_get(site, PINFOLD_FACT_TMPDIR));
}
