// SPDX-License-Identifier: GPL-2.0-only
#include "git/stale.h"

#include <limits.h>
#include <sys/mman.h>

#include "../../kmod/dfa.h"
#include "summary/format.h"
#include "survey/anchors.h"
#include "git/plumbing.h"
#include "util/lookup.h"
#include "git/repository.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define INDEXES_MAX 256
#define MODE_OF_LINK "120000 "
#define MODE_OF_GITLINK "160000 "

/* Returns each protected path of the index in @git_dir, with its "MODE HASH STAGE". */
static json_t *list_protected(const struct pinfold_setup *setup, const char *git_dir,
			      const char *top)
{
	static const char *const args[] = { "ls-files", "--stage", "-z", NULL };
	char *index __free = pinfold_path_join(git_dir, "index"), *list __free = NULL;
	json_t *entries = pinfold_must(json_object());
	struct pinfold_dfa dfa;
	unsigned int start;
	size_t size;

	if (!top || access(index, F_OK) ||
	    pinfold_dfa_verify(&dfa, setup->generation.table, setup->generation.table_size))
		return entries;
	list = pinfold_git_query(git_dir, args, -1, &size);
	start = pinfold_dfa_walk(&dfa, pinfold_dfa_walk(&dfa, dfa.table->start, top), "/");
	for (char *entry = list, *path; list && entry < list + size;
	     entry = path + strlen(path) + 1) {
		unsigned int rights;

		path = strchrnul(entry, '\t');
		*path++ = '\0';
		rights = pinfold_dfa_rights(&dfa, pinfold_dfa_walk(&dfa, start, path));
		/* A link at such a name would lead a protected one elsewhere. */
		if ((rights & PINFOLD_RIGHTS_KEPT &&
		     !pinfold_text_starts(entry, MODE_OF_GITLINK)) ||
		    (rights & PINFOLD_RIGHT_LEAD && pinfold_text_starts(entry, MODE_OF_LINK)))
			json_object_set_new_nocheck(entries, path, json_string(entry));
	}
	return entries;
}

static char *work_tree_of(const struct pinfold_setup *setup, const char *git_dir)
{
	return pinfold_repository_work_tree(pinfold_anchors_root(setup->context.anchors), git_dir);
}

/* Test suites make and remove repositories by the hundred. */
static void forget_deleted(json_t *indexes)
{
	const char *git_dir;
	json_t *entries;
	void *next;

	json_object_foreach_safe(indexes, next, git_dir, entries)
		if (access(git_dir, F_OK))
			json_object_del(indexes, git_dir);
}

void pinfold_stale_add(struct pinfold_stale *stale, const char *git_dir)
{
	char *top __free = NULL;

	if (!stale->indexes)
		stale->indexes = pinfold_must(json_object());
	if (json_object_get(stale->indexes, git_dir))
		return;
	if (json_object_size(stale->indexes) == INDEXES_MAX)
		forget_deleted(stale->indexes);
	if (json_object_size(stale->indexes) == INDEXES_MAX) {
		stale->overflowed = true;
		return;
	}
	top = work_tree_of(stale->setup, git_dir);
	json_object_set_new_nocheck(stale->indexes, git_dir,
				    list_protected(stale->setup, git_dir, top));
}

/* What git would store for @path: a link's own text, or a file's bytes. */
static int open_content(int root, const char *path)
{
	char text[PATH_MAX];
	ssize_t length = readlink(path, text, sizeof(text));
	int fd __close = length < 0 ? pinfold_path_open_file(root, path) :
				      memfd_create("link", MFD_CLOEXEC);

	if (length >= 0 && (pinfold_fd_write(fd, text, length) || lseek(fd, 0, SEEK_SET)))
		return -1;
	return pinfold_take_fd(&fd);
}

/* `git status` would run the filters that the repository's attributes select. */
static bool has_content(int root, const char *git_dir, const char *path, const char *hash)
{
	static const char *const args[] = { "hash-object", "--no-filters", "--stdin", NULL };
	int fd __close = open_content(root, path);
	char *actual __free = fd < 0 ? NULL : pinfold_git_query(git_dir, args, fd, NULL);

	return actual && pinfold_text_starts(actual, hash);
}

/* This changes nothing. `git diff` would obey the flags and attributes that the label has set. */
static char *command_to_look(const struct pinfold_facts *facts, const char *top, const char *path,
			     const char *hash)
{
	char *current __free = getcwd(NULL, 0);
	char *folder __free = pinfold_format_path(facts, top);
	char *file __free = pinfold_format_path(facts, path);
	bool here = current && !strcmp(current, top);

	return pinfold_format("git%s%s cat-file blob %.12s | diff -uN -- %s -", here ? "" : " -C ",
			      here ? "" : folder, hash, file);
}

static void compare(const struct pinfold_setup *setup, const char *git_dir, json_t *before,
		    struct pinfold_strv *lines)
{
	char *top __free = work_tree_of(setup, git_dir);
	json_auto_t *after = list_protected(setup, git_dir, top);
	int root = pinfold_anchors_root(setup->context.anchors);
	const char *name;
	json_t *entry;

	json_object_foreach(after, name, entry) {
		char *path __free = pinfold_path_join(top, name);
		char hash[65] = "";

		sscanf(json_string_value(entry), "%*o %64s", hash);
		if (lines->count <= PINFOLD_LIST_LINES_MAX &&
		    !json_equal(entry, json_object_get(before, name)) &&
		    !has_content(root, git_dir, path, hash))
			pinfold_strv_take(lines,
					  command_to_look(&setup->context.facts, top, path, hash));
	}
	json_object_foreach(before, name, entry) {
		char *path __free = top ? pinfold_path_join(top, name) : NULL;
		char *shown __free = path ? pinfold_format_path(&setup->context.facts, path) : NULL;

		if (path && !json_object_get(after, name) &&
		    !faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW))
			pinfold_strv_take(
				lines, pinfold_format("# %s is still there, and no longer tracked",
						      shown));
	}
}

void pinfold_stale_print(const struct pinfold_stale *stale)
{
	struct pinfold_strv lines __strv = {};
	const char *git_dir;
	json_t *before;

	json_object_foreach(stale->indexes, git_dir, before)
		compare(stale->setup, git_dir, before, &lines);
	if (!lines.count && !stale->overflowed)
		return;

	pinfold_warn("the run changed protected files in git's index, so those on disk are stale.");
	pinfold_warn("read each change before you commit, stash or check out:");
	pinfold_format_list(&lines, stale->overflowed, "git status  # there are more");
}

void pinfold_stale_clear(struct pinfold_stale *stale)
{
	json_decref(stale->indexes);
}
