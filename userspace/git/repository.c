// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/repository.h"

#include <limits.h>

#include "git/closed.h"
#include "git/plumbing.h"
#include "util/lookup.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define CONFIG_BYTES_MAX (16 << 20)
#define HASH_DIGITS_MIN 40
#define MODULES "/modules/"

static char *resolve_from(int root, const char *folder, const char *path)
{
	char *joined __free = pinfold_path_join(folder, path);

	return pinfold_path_resolve(root, joined, NULL);
}

/* The place that the file @name in @folder gives after @prefix, or NULL. */
static char *read_pointer(int root, const char *folder, const char *name, const char *prefix)
{
	char *path __free = pinfold_path_join(folder, name);
	int fd __close = pinfold_path_open_file(root, path);
	char *text __free = fd < 0 ? NULL : pinfold_fd_read(fd, PATH_MAX, NULL);

	if (!text || !pinfold_text_starts(text, prefix))
		return NULL;
	text[strcspn(text, "\r\n")] = '\0';
	return resolve_from(root, folder, text + strlen(prefix));
}

bool pinfold_repository_accepts_head(const char *text)
{
	return pinfold_text_starts(text, "ref:") ||
	       strspn(text, PINFOLD_DIGITS "abcdefABCDEF") >= HASH_DIGITS_MIN;
}

/* @fd is the result of opening the HEAD of @folder, and errno is that of the open. */
static enum pinfold_head examine_head(int folder, int fd)
{
	char start[HASH_DIGITS_MIN + 1] = "";

	if (fd < 0 && errno == ENOENT)
		return PINFOLD_HEAD_MISSING;
	/* Git still accepts a symbolic link to a ref, which no label can make. */
	if (fd < 0 && errno == ELOOP && readlinkat(folder, "HEAD", start, HASH_DIGITS_MIN) > 0)
		return pinfold_text_starts(start, "refs/") ? PINFOLD_HEAD_VALID :
							     PINFOLD_HEAD_INVALID;
	if (fd < 0 || read(fd, start, HASH_DIGITS_MIN) < 0)
		return PINFOLD_HEAD_UNREADABLE;
	return pinfold_repository_accepts_head(start) ? PINFOLD_HEAD_VALID : PINFOLD_HEAD_INVALID;
}

static bool has_entry(int folder, const char *name)
{
	return !faccessat(folder, name, F_OK, AT_SYMLINK_NOFOLLOW) || errno != ENOENT;
}

/* A label may make a folder of this name, and remove it again. */
static bool has_commondir(int folder)
{
	struct stat status;

	if (fstatat(folder, "commondir", &status, AT_SYMLINK_NOFOLLOW))
		return errno != ENOENT;
	return !S_ISDIR(status.st_mode);
}

struct pinfold_repository_parts pinfold_repository_examine(int folder)
{
	int fd __close = openat(folder, "HEAD",
				O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	struct pinfold_repository_parts parts;

	parts.head = examine_head(folder, fd);
	parts.objects_and_refs = has_entry(folder, "objects") && has_entry(folder, "refs");
	parts.commondir = has_commondir(folder);
	return parts;
}

bool pinfold_repository_is_at(int root, const char *folder)
{
	char *resolved __free = pinfold_path_resolve(root, folder, NULL);
	int fd __close = pinfold_path_open(root, resolved, O_PATH | O_DIRECTORY);
	struct pinfold_repository_parts parts;

	if (fd < 0)
		return false;
	parts = pinfold_repository_examine(fd);
	return parts.head == PINFOLD_HEAD_VALID && parts.objects_and_refs && !parts.commondir;
}

bool pinfold_repository_may_be_at(int root, const char *folder)
{
	int fd __close = pinfold_path_open(root, folder, O_PATH | O_DIRECTORY);
	struct pinfold_repository_parts parts;

	if (fd < 0)
		return errno == EACCES;
	parts = pinfold_repository_examine(fd);
	return parts.head == PINFOLD_HEAD_UNREADABLE ||
	       (parts.head == PINFOLD_HEAD_VALID && !parts.commondir);
}

/* A linked worktree's git folder is COMMON/worktrees/NAME, whose gitdir names the .git file. */
static bool is_linked_worktree(const struct pinfold_repository *repository, int root)
{
	char *back __free = read_pointer(root, repository->git_dir, "gitdir", "");
	char *pointer __free = pinfold_path_join(repository->top, ".git");
	char *worktrees __free = pinfold_path_join(repository->common_dir, "worktrees");
	char *parent __free = pinfold_path_parent(repository->git_dir);

	return back && !strcmp(back, pointer) && !strcmp(parent, worktrees);
}

/* One that a label checked out has no core.worktree. Its name is its path, unless it was moved. */
static char *submodule_work_tree(int root, const char *git_dir)
{
	const char *name = NULL;
	char *above __free = NULL, *top __free = NULL;

	for (const char *at = git_dir; (at = strstr(at, MODULES)); at++)
		name = at;
	if (!name || name == git_dir)
		return NULL;
	above = pinfold_strndup(git_dir, name - git_dir);
	top = pinfold_repository_work_tree(root, above);
	return top ? pinfold_path_join(top, name + strlen(MODULES)) : NULL;
}

/* A submodule's git folder names its work tree in core.worktree. */
static char *configured_work_tree(int root, const char *git_dir)
{
	char *path __free = pinfold_path_join(git_dir, "config");
	int fd __close = pinfold_path_open_file(root, path);
	struct pinfold_strv entries __strv = {};
	const char *tree;

	if (fd < 0 || pinfold_git_read_config(fd, &entries))
		return NULL;
	tree = pinfold_git_config_value(&entries, "core.worktree");
	return tree ? resolve_from(root, git_dir, tree) : submodule_work_tree(root, git_dir);
}

static bool names_work_tree(const struct pinfold_repository *repository, int root)
{
	char *tree __free = configured_work_tree(root, repository->git_dir);

	return tree && !strcmp(tree, repository->top);
}

static char *git_dir_of(int root, const char *top)
{
	return read_pointer(root, top, ".git", "gitdir: ") ?: resolve_from(root, top, ".git");
}

static bool is_proven(const struct pinfold_repository *repository, int root)
{
	const char *within = pinfold_path_within(repository->git_dir, repository->top);

	if (strcmp(repository->git_dir, repository->common_dir))
		return is_linked_worktree(repository, root);
	return (within && *within) || names_work_tree(repository, root);
}

static char *common_dir_of(int root, const char *git_dir)
{
	return read_pointer(root, git_dir, "commondir", "") ?: pinfold_strdup(git_dir);
}

int pinfold_repository_refuse_closed(int root, const char *top, struct pinfold_error *err)
{
	char *git_dir __free = git_dir_of(root, top);
	char *common_dir __free = common_dir_of(root, git_dir);

	if (pinfold_git_refuse_closed_folder(root, git_dir, err))
		return -1;
	return strcmp(git_dir, common_dir) ?
		       pinfold_git_refuse_closed_folder(root, common_dir, err) :
		       0;
}

static bool find_at(struct pinfold_repository *repository, int root, const char *top)
{
	char *git_dir __free = git_dir_of(root, top);
	char *common_dir __free = common_dir_of(root, git_dir);

	if (!pinfold_repository_is_at(root, common_dir))
		return false;
	repository->top = pinfold_strdup(top);
	repository->git_dir = pinfold_take(git_dir);
	repository->common_dir = pinfold_take(common_dir);
	repository->unproven = !is_proven(repository, root);
	return true;
}

void pinfold_repository_find(struct pinfold_repository *repository, int root, const char *folder)
{
	char *top __free = pinfold_strdup(folder);

	while (!find_at(repository, root, top) && top[1]) {
		char *child __free = top;

		top = pinfold_path_parent(child);
	}
}

char *pinfold_repository_work_tree(int root, const char *git_dir)
{
	char *parent __free = pinfold_path_parent(git_dir);
	char *parents __free = git_dir_of(root, parent);
	char *pointer __free = NULL;

	if (!strcmp(parents, git_dir))
		return pinfold_take(parent);
	pointer = read_pointer(root, git_dir, "gitdir", "");
	return pointer ? pinfold_path_parent(pointer) : configured_work_tree(root, git_dir);
}

bool pinfold_repository_lost_worktree(int root, const char *record)
{
	char *pointer __free = read_pointer(root, record, "gitdir", "");
	struct stat status;

	return !pointer || (pinfold_path_stat(root, pointer, &status) && errno == ENOENT);
}

size_t pinfold_repository_hash_size(int git_dir)
{
	char *common __free = pinfold_file_read(git_dir, "commondir", PATH_MAX, NULL);
	char *path __free = common ? pinfold_format("%.*s/config", (int)strcspn(common, "\r\n"),
						    common) :
				     pinfold_strdup("config");
	struct pinfold_strv entries __strv = {};
	size_t size;
	char *text __free = pinfold_file_read(git_dir, path, CONFIG_BYTES_MAX, &size);

	if (!text && errno != ENOENT)
		return 0;
	/* Most have no such key, and are not worth starting git for. */
	if (text && strcasestr(text, "objectformat") &&
	    pinfold_git_parse_config(text, size, &entries))
		return 0;
	return pinfold_git_hash_size(&entries);
}

void pinfold_repository_clear(struct pinfold_repository *repository)
{
	free(repository->top);
	free(repository->git_dir);
	free(repository->common_dir);
	*repository = (struct pinfold_repository){};
}
