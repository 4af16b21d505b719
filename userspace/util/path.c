// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/path.h"

#include <string.h>
#include <sys/stat.h>

#include "util/alloc.h"

const char *pinfold_path_within(const char *path, const char *folder)
{
	if (folder[0] == '/' && !folder[1])
		return path[0] != '/' ? NULL : path[1] ? path : "";
	for (; *folder; folder++, path++)
		if (*folder != *path)
			return NULL;
	return !*path || *path == '/' ? path : NULL;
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

void pinfold_path_push(struct pinfold_buffer *path, const char *name, size_t length)
{
	if (!length || (length == 1 && name[0] == '.'))
		return;
	pinfold_buffer_puts(path, "/");
	pinfold_buffer_add(path, name, length);
}

static void push_all(struct pinfold_buffer *path, const char *text)
{
	while (*text) {
		size_t length = strchrnul(text, '/') - text;

		pinfold_path_push(path, text, length);
		text += length + !!text[length];
	}
}

void pinfold_path_pop(struct pinfold_buffer *path)
{
	while (path->length && path->data[--path->length] != '/')
		;
}

char *pinfold_path_take(struct pinfold_buffer *path)
{
	if (!path->length)
		pinfold_buffer_puts(path, "/");
	return pinfold_buffer_take(path);
}

char *pinfold_path_join(const char *base, const char *path)
{
	struct pinfold_buffer joined = {};

	if (path[0] != '/')
		push_all(&joined, base);
	push_all(&joined, path);
	return pinfold_path_take(&joined);
}

char *pinfold_path_move(const char *path, const char *from, const char *to)
{
	const char *rest = pinfold_path_within(path, from);

	return pinfold_path_join(to, rest + (rest[0] == '/'));
}

char *pinfold_path_parent(const char *path)
{
	struct pinfold_buffer parent = {};

	push_all(&parent, path);
	pinfold_path_pop(&parent);
	return pinfold_path_take(&parent);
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
