// SPDX-License-Identifier: GPL-2.0-only
#include "git/stale_files.h"

#include <limits.h>
#include <sys/mman.h>

#include "git/plumbing.h"
#include "git/repository.h"
#include "rules/rulebook.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/text.h"

#define INDEXES_MAX 256
#define FINDINGS_MAX 20 /* each costs a call to git */
#define MODE_OF_LINK "120000 "
#define MODE_OF_GITLINK "160000 "

static bool is_protected(const struct pinfold_stale *stale, const char *path, const char *entry)
{
	unsigned int rights = stale->source.rights_of(stale->source.data, path);

	/* A symbolic link on the way to a protected name would redirect that name. */
	return (rights & PINFOLD_RIGHTS_KEPT && !pinfold_text_starts(entry, MODE_OF_GITLINK)) ||
	       (rights & PINFOLD_RIGHT_LEAD && pinfold_text_starts(entry, MODE_OF_LINK));
}

/* Returns each protected path of the index in @git_dir, with its "MODE HASH STAGE". */
static json_t *list_protected(const struct pinfold_stale *stale, const char *git_dir,
			      const char *top)
{
	static const char *const args[] = { "ls-files", "--stage", "-z", NULL };
	char *index __free = pinfold_path_join(git_dir, "index"), *list __free = NULL;
	json_t *entries = pinfold_must(json_object());
	struct pinfold_buffer path __buffer = {};
	size_t size;

	if (!top || access(index, F_OK))
		return entries;
	list = pinfold_git_query(git_dir, args, -1, &size);
	pinfold_buffer_printf(&path, "%s/", top);
	for (char *entry = list, *name; list && entry < list + size;
	     entry = name + strlen(name) + 1) {
		name = strchrnul(entry, '\t');
		*name++ = '\0';
		path.length = strlen(top) + 1;
		pinfold_buffer_puts(&path, name);
		if (is_protected(stale, pinfold_buffer_text(&path), entry))
			json_object_set_new_nocheck(entries, name, json_string(entry));
	}
	return entries;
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
	top = pinfold_repository_work_tree(stale->root, git_dir);
	json_object_set_new_nocheck(stale->indexes, git_dir, list_protected(stale, git_dir, top));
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

static void add_finding(struct pinfold_git_findings *findings, const char *top, const char *path,
			const char *hash)
{
	if (findings->stale_count == FINDINGS_MAX) {
		findings->more_stale = true;
		return;
	}
	*pinfold_append(findings->stale, findings->stale_count) = (struct pinfold_git_stale_file){
		.top = pinfold_strdup(top),
		.path = pinfold_strdup(path),
		.hash = hash ? pinfold_strdup(hash) : NULL,
	};
}

static void compare(const struct pinfold_stale *stale, const char *git_dir, json_t *before,
		    struct pinfold_git_findings *findings)
{
	char *top __free = pinfold_repository_work_tree(stale->root, git_dir);
	json_auto_t *after = list_protected(stale, git_dir, top);
	const char *name;
	json_t *entry;

	json_object_foreach(after, name, entry) {
		char *path __free = pinfold_path_join(top, name);
		char hash[65] = "";

		sscanf(json_string_value(entry), "%*o %64s", hash);
		if (!findings->more_stale && !json_equal(entry, json_object_get(before, name)) &&
		    !has_content(stale->root, git_dir, path, hash))
			add_finding(findings, top, path, hash);
	}
	json_object_foreach(before, name, entry) {
		char *path __free = top ? pinfold_path_join(top, name) : NULL;

		if (path && !json_object_get(after, name) &&
		    !faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW))
			add_finding(findings, top, path, NULL);
	}
}

void pinfold_stale_find(const struct pinfold_stale *stale, struct pinfold_git_findings *findings)
{
	const char *git_dir;
	json_t *before;

	json_object_foreach(stale->indexes, git_dir, before)
		compare(stale, git_dir, before, findings);
	findings->more_stale |= stale->overflowed;
}

void pinfold_stale_clear(struct pinfold_stale *stale)
{
	json_decref(stale->indexes);
}
