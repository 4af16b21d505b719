// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/private_folders.h"

#include <fts.h>
#include <glob.h>

#include "rules/glob.h"
#include "util/lookup.h"
#include "survey/project.h"
#include "util/alloc.h"
#include "util/path.h"

#define CACHE_DIR ".cache"
#define STATE_DIR ".local/state"

/* Appended to the folder's usual name in /tmp, if another user has taken that name. */
#define TMP_SUFFIX "+XXXXXX"

/* Short, because the path of a socket in it has room for 107 bytes. */
static char *usual_tmp_root(int root, uid_t uid)
{
	char *tmp __free = pinfold_path_resolve(root, "/tmp", NULL);

	return pinfold_format("%s/pinfold-%u", tmp, uid);
}

static bool is_private(const char *path, uid_t uid)
{
	struct stat st;

	return !lstat(path, &st) && S_ISDIR(st.st_mode) && st.st_uid == uid && !(st.st_mode & 0022);
}

/* Returns the folder that holds the TMPDIR of each run of @uid, or NULL if there is none yet. */
static char *find_tmp_root(const char *usual, uid_t uid)
{
	char *escaped __free = pinfold_glob_escape(usual);
	char *pattern __free = pinfold_format("%s+??????", escaped);
	glob_t found __cleanup(globfree) = {};

	if (is_private(usual, uid))
		return pinfold_strdup(usual);
	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (is_private(found.gl_pathv[i], uid))
			return pinfold_strdup(found.gl_pathv[i]);
	return NULL;
}

static char *make_tmp_root(const char *usual, struct pinfold_error *err)
{
	char *path __free = NULL;

	if (mkdir(usual, 0700) && errno != EEXIST) {
		pinfold_error_errno(err, "can't make %s", usual);
		return NULL;
	}
	path = find_tmp_root(usual, geteuid());
	if (path)
		return pinfold_take(path);
	path = pinfold_format("%s" TMP_SUFFIX, usual);
	if (mkdtemp(path))
		return pinfold_take(path);
	pinfold_error_errno(err, "can't make %s" TMP_SUFFIX, usual);
	return NULL;
}

static char *own_folder(int root, const char *base, const char *beneath)
{
	char *path __free = pinfold_format("%s/%s/pinfold", base, beneath);

	return pinfold_path_resolve(root, path, NULL);
}

/* The XDG variables are not consulted: every run must hide the same places from its label. */
void pinfold_private_hide(struct pinfold_facts *facts, int root, uid_t uid)
{
	char *usual __free = usual_tmp_root(root, uid);
	char *tmp __free = find_tmp_root(usual, uid);

	pinfold_facts_add(facts, PINFOLD_FACT_TMP_ROOT, usual);
	if (tmp)
		pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_DATA, tmp);
	pinfold_strv_for_each(home, &facts->values[PINFOLD_FACT_HOME]) {
		char *cache __free = own_folder(root, home, CACHE_DIR);
		char *state __free = own_folder(root, home, STATE_DIR);

		pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_DATA, cache);
		pinfold_facts_add(facts, PINFOLD_FACT_PINFOLD_DATA, state);
	}
}

/*
 * Makes @path, but only beneath a folder that the caller owns. `sudo -E` keeps another user's
 * HOME.
 */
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
static char *make_tmpdir(const char *usual, struct pinfold_error *err)
{
	char *parent __free = make_tmp_root(usual, err);

	for (unsigned int number = 0; parent; number++) {
		char *path __free = pinfold_format("%s/%u", parent, number);

		if (!mkdir(path, 0700))
			return pinfold_take(path);
		if (errno != EEXIST) {
			pinfold_error_errno(err, "can't make %s", path);
			break;
		}
	}
	return NULL;
}

/* The TMPDIR that a run would most likely get. */
static char *guess_tmpdir(const char *usual)
{
	char *parent __free = find_tmp_root(usual, geteuid());
	struct stat st;

	return pinfold_format("%s%s/0", parent ?: usual,
			      parent || lstat(usual, &st) ? "" : TMP_SUFFIX);
}

static void add_beneath(struct pinfold_facts *facts, enum pinfold_fact fact, const char *folder,
			const char *name)
{
	char *path __free = pinfold_path_join(folder, name);

	pinfold_facts_add(facts, fact, path);
}

int pinfold_private_add(struct pinfold_facts *facts, int root, const char *tmpdir, bool create,
			struct pinfold_error *err)
{
	const char *home = pinfold_facts_get(facts, PINFOLD_FACT_HOME);
	char *usual __free = usual_tmp_root(root, geteuid());
	char *project __free = pinfold_project_name(facts);
	char *caches __free = own_folder(root, home, CACHE_DIR);
	char *cache __free = pinfold_path_join(caches, project);
	char *state __free = own_folder(root, home, STATE_DIR);
	char *agents __free = pinfold_path_join(state, "agents");
	char *tmp __free = NULL, *denials __free = NULL;

	if (create)
		tmp = make_tmpdir(usual, err);
	else
		tmp = tmpdir ? pinfold_strdup(tmpdir) : guess_tmpdir(usual);
	if (!tmp)
		return -1;
	denials = pinfold_format("%s.denials", tmp);
	pinfold_facts_add(facts, PINFOLD_FACT_TMPDIR, tmp);
	pinfold_facts_add(facts, PINFOLD_FACT_DENIALS, denials);
	add_beneath(facts, PINFOLD_FACT_STATE, agents, project);

	/* Where the home can't be written, the cache lasts for the one run. */
	if (create && make_in_home(cache))
		add_beneath(facts, PINFOLD_FACT_CACHE, tmp, "cache");
	else
		pinfold_facts_add(facts, PINFOLD_FACT_CACHE, cache);
	return 0;
}

char *pinfold_private_tables(const struct pinfold_facts *facts, int root)
{
	char *caches __free = own_folder(root, pinfold_facts_get(facts, PINFOLD_FACT_HOME),
					 CACHE_DIR);
	char *tables = pinfold_path_join(caches, "tables");

	if (!make_in_home(tables))
		return tables;
	free(tables);
	return NULL;
}

char *pinfold_private_records(const struct pinfold_facts *facts, int root, const char *name,
			      bool create)
{
	char *state __free = own_folder(root, pinfold_facts_get(facts, PINFOLD_FACT_HOME),
					STATE_DIR);
	char *path __free = pinfold_path_join(state, name);

	return create && make_in_home(path) ? NULL : pinfold_take(path);
}

char *pinfold_private_store(const struct pinfold_facts *facts, int root)
{
	const char *home = pinfold_facts_get(facts, PINFOLD_FACT_HOME);
	char *usual __free = NULL, *tmp __free = NULL;
	struct stat st;

	if (!stat(home, &st) && st.st_uid == geteuid() && !access(home, W_OK))
		return pinfold_private_records(facts, root, "versions", false);
	/* A run has made this folder. Without one, any name will do that no other user can make. */
	usual = usual_tmp_root(root, geteuid());
	tmp = find_tmp_root(usual, geteuid());
	return tmp ? pinfold_path_join(tmp, "versions") : pinfold_strdup("/dev/null/versions");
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

void pinfold_private_remove(const struct pinfold_facts *facts)
{
	unlink(pinfold_facts_get(facts, PINFOLD_FACT_DENIALS));
	pinfold_private_remove_tree(pinfold_facts_get(facts, PINFOLD_FACT_TMPDIR));
}
