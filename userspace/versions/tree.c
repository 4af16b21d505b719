// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/tree.h"

#include "util/alloc.h"
#include "util/cleanup.h"
#include "util/lookup.h"
#include "util/path.h"

#define FOLDER_FLAGS (O_PATH | O_DIRECTORY)

void pinfold_tree_init(struct pinfold_tree *tree)
{
	*tree = (struct pinfold_tree){ .root = open("/", O_PATH | O_CLOEXEC),
				       .workspace = -1,
				       .folder = -1 };
}

void pinfold_tree_release(struct pinfold_tree *tree)
{
	pinfold_tree_leave(tree);
	pinfold_closep(&tree->workspace);
	pinfold_closep(&tree->root);
}

void pinfold_tree_follow(struct pinfold_tree *tree, const char *workspace)
{
	pinfold_closep(&tree->workspace);
	tree->workspace_path = workspace;
	if (workspace)
		tree->workspace = pinfold_path_open(tree->root, workspace, FOLDER_FLAGS);
}

static int set_mode(int folder, mode_t mode)
{
	char *path __free = pinfold_format("/proc/self/fd/%d", folder);

	return chmod(path, mode & ALLPERMS);
}

static int open_folder(const struct pinfold_tree *tree, const char *path)
{
	const char *within = tree->workspace < 0 ? NULL :
						   pinfold_path_within(path, tree->workspace_path);
	int fd = within ? pinfold_path_open(tree->workspace, *within ? within : "/", FOLDER_FLAGS) :
			  pinfold_path_open(tree->root, path, FOLDER_FLAGS);
	char *parent __free = NULL;
	int above __close = -1;
	struct stat status;

	if (fd >= 0 || errno != EACCES || !path[1])
		return fd;
	parent = pinfold_path_parent(path);
	above = open_folder(tree, parent);
	if (above < 0 || fstat(above, &status))
		return -1;
	if (!(status.st_mode & PINFOLD_TREE_SEARCH))
		set_mode(above, status.st_mode | PINFOLD_TREE_SEARCH);
	fd = pinfold_path_open(above, strrchr(path, '/'), FOLDER_FLAGS);
	if (!(status.st_mode & PINFOLD_TREE_SEARCH))
		set_mode(above, status.st_mode);
	return fd;
}

void pinfold_tree_leave(struct pinfold_tree *tree)
{
	if (tree->granted)
		set_mode(tree->folder, tree->status.st_mode);
	tree->granted = 0;
	pinfold_closep(&tree->folder);
	free(pinfold_take(tree->path));
}

int pinfold_tree_enter(struct pinfold_tree *tree, const char *path, mode_t need, const char **name)
{
	const char *slash = strrchr(path, '/');
	size_t length = slash - path ?: 1;

	*name = slash[1] ? slash + 1 : ".";
	if (!tree->path || strncmp(tree->path, path, length) || tree->path[length]) {
		char *parent __free = pinfold_strndup(path, length);

		pinfold_tree_leave(tree);
		tree->folder = open_folder(tree, parent);
		if (tree->folder < 0 ? errno != ENOENT && errno != ELOOP && errno != ENOTDIR :
				       fstat(tree->folder, &tree->status))
			return -1;
		tree->path = pinfold_take(parent);
	}
	if (tree->folder < 0) {
		errno = ENOENT;
		return -1;
	}
	if (need & ~(tree->status.st_mode | tree->granted) &&
	    !set_mode(tree->folder, tree->status.st_mode | tree->granted | need))
		tree->granted |= need;
	return tree->folder;
}

int pinfold_tree_look(struct pinfold_tree *tree, const char *path, struct pinfold_version *version)
{
	const char *name;
	int folder = pinfold_tree_enter(tree, path, PINFOLD_TREE_SEARCH, &name);

	*version = (struct pinfold_version){};
	return folder < 0 && errno != ENOENT ? -1 : pinfold_version_look(version, folder, name);
}

int pinfold_tree_open(struct pinfold_tree *tree, const char *path, uint64_t inode)
{
	const char *name;
	int folder = pinfold_tree_enter(tree, path, PINFOLD_TREE_SEARCH, &name);

	return folder < 0 ? -1 : pinfold_version_open(folder, name, inode);
}

int pinfold_tree_list(struct pinfold_tree *tree, const char *path, struct pinfold_strv *paths)
{
	char *inside __free = pinfold_format("%s/", path[1] ? path : "");
	DIR *listing __closedir = NULL;
	const struct dirent *entry;
	const char *name;
	int fd = pinfold_tree_enter(tree, inside, PINFOLD_TREE_LIST, &name);

	if (fd >= 0)
		fd = openat(fd, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	listing = pinfold_must(fdopendir(fd));
	while (errno = 0, (entry = readdir(listing))) {
		char *child;

		if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
			continue;
		child = pinfold_alloc(strlen(inside) + strlen(entry->d_name) + 1, 1);
		strcpy(stpcpy(child, inside), entry->d_name);
		pinfold_strv_take(paths, child);
	}
	return errno ? -1 : 0;
}
