// SPDX-License-Identifier: GPL-2.0-only
#include "site/path.h"

#include <limits.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/syscall.h>

#include "util/alloc.h"
#include "util/buffer.h"

#define LINKS_MAX 40 /* the kernel gives up there too */

const char *pinfold_path_within(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	if (length == 1)
		return path[0] != '/' ? NULL : path[1] ? path : "";
	if (strncmp(path, folder, length) || (path[length] && path[length] != '/'))
		return NULL;
	return path + length;
}

bool pinfold_path_among(const char *path, const struct pinfold_strv *folders)
{
	pinfold_strv_for_each(folder, folders)
		if (pinfold_path_within(path, folder))
			return true;
	return false;
}

bool pinfold_path_holds(const char *folder, const struct pinfold_strv *paths)
{
	pinfold_strv_for_each(path, paths)
		if (pinfold_path_within(path, folder))
			return true;
	return false;
}

/* The root is the empty buffer until it is taken. */
static void add_component(struct pinfold_buffer *path, const char *name, size_t length)
{
	if (!length || (length == 1 && name[0] == '.'))
		return;
	pinfold_buffer_puts(path, "/");
	pinfold_buffer_add(path, name, length);
}

static void add_components(struct pinfold_buffer *path, const char *text)
{
	while (*text) {
		size_t length = strcspn(text, "/");

		add_component(path, text, length);
		text += length + !!text[length];
	}
}

static void drop_component(struct pinfold_buffer *path)
{
	while (path->length && path->data[--path->length] != '/')
		;
}

static char *take_path(struct pinfold_buffer *path)
{
	if (!path->length)
		pinfold_buffer_puts(path, "/");
	return pinfold_buffer_take(path);
}

char *pinfold_path_join(const char *base, const char *path)
{
	struct pinfold_buffer joined = {};

	if (path[0] != '/')
		add_components(&joined, base);
	add_components(&joined, path);
	return take_path(&joined);
}

char *pinfold_path_move(const char *path, const char *from, const char *to)
{
	const char *rest = pinfold_path_within(path, from);

	return pinfold_path_join(to, rest + (rest[0] == '/'));
}

char *pinfold_path_parent(const char *path)
{
	struct pinfold_buffer parent = {};

	add_components(&parent, path);
	drop_component(&parent);
	return take_path(&parent);
}

char *pinfold_path_absolute(const char *path)
{
	char *current __free = path[0] == '/' ? pinfold_strdup("/") : getcwd(NULL, 0);

	return current ? pinfold_path_join(current, path) : NULL;
}

char *pinfold_path_typed(const char *path, const char *home)
{
	if (home && !strncmp(path, "~/", 2))
		return pinfold_path_join(home, path + 1 + strspn(path + 1, "/"));
	return pinfold_path_absolute(path);
}

int pinfold_path_make_parents(const char *path)
{
	char *parent __free = pinfold_path_parent(path);

	if (!access(parent, F_OK))
		return 0;
	return pinfold_path_make_parents(parent) ?: mkdir(parent, 0700);
}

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

	drop_component(path);
	if (content[0] == '/')
		path->length = 0;
	*left = pinfold_format("%.*s%s", (int)length, content, rest);
	return true;
}

char *pinfold_path_resolve(int root, const char *path, struct pinfold_strv *links)
{
	char *left __free = pinfold_strdup(path);
	struct pinfold_buffer resolved = {};
	unsigned int followed = 0;

	for (const char *at = left; *at; at += strspn(at, "/")) {
		size_t length = strcspn(at, "/");
		char *next;

		if (length == 2 && !strncmp(at, "..", 2))
			drop_component(&resolved);
		else
			add_component(&resolved, at, length);
		at += length;

		if (followed < LINKS_MAX && follow(root, &resolved, at, &next, links)) {
			followed++;
			free(left);
			left = next;
			at = left;
		}
	}
	return take_path(&resolved);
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
