// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/lookup.h"

#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>

#include "util/alloc.h"
#include "util/path.h"

#define LINKS_MAX 40 /* the kernel gives up there too */

/* Puts the content of the link at @path in its place, at the front of what is @left to walk. */
static bool follow(int root, struct pinfold_buffer *path, const char *rest, char **left,
		   struct pinfold_strv *links)
{
	const char *name = pinfold_buffer_text(path);
	char content[PATH_MAX];
	ssize_t length;

	if (!path->length || pinfold_path_within(name, "/proc"))
		return false;
	length = readlinkat(root, name + 1, content, sizeof(content));
	if (length <= 0)
		return false;
	if (links)
		pinfold_strv_add(links, name);

	pinfold_path_pop(path);
	if (content[0] == '/')
		path->length = 0;
	*left = pinfold_format("%.*s%s", (int)length, content, rest);
	return true;
}

/* Most paths have no link in them, which one lookup can show. */
static bool is_resolved(int root, const char *path)
{
	int fd __close = -1;

	if (strstr(path, "/.."))
		return false;
	fd = pinfold_path_open(root, path, O_PATH);
	return fd >= 0 || errno == ENOENT;
}

char *pinfold_path_resolve(int root, const char *path, struct pinfold_strv *links)
{
	char *left __free = pinfold_path_join("/", path);
	struct pinfold_buffer resolved = {};
	unsigned int followed = 0;

	if (is_resolved(root, left))
		return pinfold_take(left);
	for (const char *at = left; *at; at += strspn(at, "/")) {
		size_t length = strcspn(at, "/");
		char *next;

		if (length == 2 && !strncmp(at, "..", 2))
			pinfold_path_pop(&resolved);
		else
			pinfold_path_push(&resolved, at, length);
		at += length;

		if (followed < LINKS_MAX && follow(root, &resolved, at, &next, links)) {
			followed++;
			free(left);
			left = next;
			at = left;
		}
	}
	return pinfold_path_take(&resolved);
}

char *pinfold_path_settle(int root, const char *base, const char *path)
{
	char *joined __free = pinfold_path_join(base, path);
	char *head __free = NULL, *resolved __free = NULL;
	const char *tail = joined;

	for (const char *at = joined; (at = strstr(at, "/..")); at += strlen("/.."))
		if (!at[3] || at[3] == '/')
			tail = at + strlen("/..");
	head = pinfold_strndup(joined, tail - joined);
	resolved = pinfold_path_resolve(root, head, NULL);
	return pinfold_path_join(resolved, tail + (tail[0] == '/'));
}

int pinfold_path_open(int root, const char *path, int flags)
{
	struct open_how how = {
		.flags = flags | O_CLOEXEC,
		.resolve = RESOLVE_NO_SYMLINKS,
	};

	return syscall(SYS_openat2, root, path[1] ? path + 1 : ".", &how, sizeof(how));
}

int pinfold_path_stat(int root, const char *path, struct stat *st)
{
	int fd __close = pinfold_path_open(root, path, O_PATH);

	return fd < 0 ? -1 : fstat(fd, st);
}

bool pinfold_path_is_folder(int root, const char *path)
{
	struct stat st;

	return !pinfold_path_stat(root, path, &st) && S_ISDIR(st.st_mode);
}

void pinfold_path_list(int root, const char *path, size_t limit, struct pinfold_strv *names)
{
	int fd = pinfold_path_open(root, path, O_RDONLY | O_DIRECTORY);
	DIR *folder __closedir = fd < 0 ? NULL : pinfold_must(fdopendir(fd));
	const struct dirent *entry;

	while (folder && names->count < limit && (entry = readdir(folder)))
		if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."))
			pinfold_strv_add(names, entry->d_name);
}

int pinfold_path_open_file(int root, const char *path)
{
	char *resolved __free = pinfold_path_resolve(root, path, NULL);
	struct stat st;

	if (pinfold_path_stat(root, resolved, &st) || !S_ISREG(st.st_mode))
		return -1;
	return pinfold_path_open(root, resolved, O_RDONLY | O_NONBLOCK | O_NOCTTY);
}
