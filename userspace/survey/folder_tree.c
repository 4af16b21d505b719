// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/folder_tree.h"

#include <errno.h>

#include "rules/token.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"

enum state {
	PLAIN,
	MISSING,
	OTHER,
};

struct pinfold_folder {
	const struct pinfold_anchors *anchors;
	char *path;
	const char *name; /* the last component of @path */
	size_t name_length;
	enum state state;
	struct pinfold_folder *children, *sibling;
};

static enum state look_up(const struct pinfold_anchors *anchors, const char *path)
{
	/* O_DIRECTORY triggers an automount, as passing through the folder would. */
	int fd __close = pinfold_path_open(pinfold_anchors_root(anchors), path,
					   O_PATH | O_DIRECTORY);
	char *name __free = NULL;

	if (fd < 0)
		return errno == ENOENT ? MISSING : OTHER;
	name = pinfold_anchors_name(anchors, path);
	return strcmp(name, path) ? OTHER : PLAIN;
}

/* Takes over @path. */
static struct pinfold_folder *new_folder(const struct pinfold_anchors *anchors, char *path)
{
	struct pinfold_folder *folder = pinfold_alloc(1, sizeof(*folder));

	folder->anchors = anchors;
	folder->path = path;
	folder->name = strrchr(path, '/') + 1;
	folder->name_length = strlen(folder->name);
	folder->state = look_up(anchors, path);
	return folder;
}

struct pinfold_folder *pinfold_folder_tree_new(const struct pinfold_anchors *anchors)
{
	return new_folder(anchors, pinfold_strdup("/"));
}

void pinfold_folder_tree_free(struct pinfold_folder *top)
{
	for (struct pinfold_folder *child = top->children, *next; child; child = next) {
		next = child->sibling;
		pinfold_folder_tree_free(child);
	}
	free(top->path);
	free(top);
}

static char *path_in(const struct pinfold_folder *folder, const char *name, size_t length)
{
	struct pinfold_buffer path = {};

	if (folder->path[1])
		pinfold_buffer_puts(&path, folder->path);
	pinfold_path_push(&path, name, length);
	return pinfold_path_take(&path);
}

static struct pinfold_folder *enter(struct pinfold_folder *folder, const char *name, size_t length)
{
	struct pinfold_folder *child;

	for (child = folder->children; child; child = child->sibling)
		if (child->name_length == length && child->name[length - 1] == name[length - 1] &&
		    !memcmp(child->name, name, length))
			return child;
	child = new_folder(folder->anchors, path_in(folder, name, length));
	child->sibling = folder->children;
	folder->children = child;
	return child;
}

/* A pattern's last component is seldom asked about twice, so the answer is not kept. */
static bool lacks(const struct pinfold_folder *folder, const char *name, size_t length)
{
	char *path __free = path_in(folder, name, length);
	struct stat st;

	return fstatat(pinfold_anchors_root(folder->anchors), path + 1, &st, AT_SYMLINK_NOFOLLOW) &&
	       errno == ENOENT;
}

enum pinfold_descent pinfold_folder_tree_descend(struct pinfold_folder *top, const char *base,
						 const char **rest, const char **folder)
{
	struct pinfold_folder *at = top;
	const char *name, *end;

	for (name = base + 1; *name && at->state == PLAIN; name = end + !!*end) {
		end = strchrnul(name, '/');
		at = enter(at, name, end - name);
	}
	for (name = *rest; *name && at->state == PLAIN; name = end + 1) {
		if (!pinfold_component_is_literal(name)) {
			*folder = at->path;
			*rest = name;
			return PINFOLD_DESCENT_WILDCARD;
		}
		for (end = name; *end && *end != '/'; end++)
			if (*end == '\\')
				return PINFOLD_DESCENT_OTHER;
		if (!*end)
			return lacks(at, name, end - name) ? PINFOLD_DESCENT_MISSING :
							     PINFOLD_DESCENT_OTHER;
		at = enter(at, name, end - name);
	}
	return at->state == MISSING ? PINFOLD_DESCENT_MISSING : PINFOLD_DESCENT_OTHER;
}
