// SPDX-License-Identifier: GPL-2.0-or-later
#include "keeper/unshare.h"

#include <fcntl.h>

#include "util/alloc.h"
#include "versions/contents.h"

#define DRAFT ".pinfold-copy"

/* Moves the draft to @name if it is @complete, and removes it otherwise. */
static int conclude(int folder, const char *name, bool complete)
{
	int error;

	if (complete && !renameat(folder, DRAFT, folder, name))
		return 0;
	error = errno;
	unlinkat(folder, DRAFT, 0);
	errno = error;
	return -1;
}

static int enter(struct pinfold_tree *tree, const char *path, const char **name)
{
	int folder = pinfold_tree_enter(tree, path, PINFOLD_TREE_CHANGE, name);

	if (folder >= 0)
		unlinkat(folder, DRAFT, 0);
	return folder;
}

int pinfold_unshare(struct pinfold_tree *tree, const struct pinfold_status *status,
		    const struct pinfold_strv *names)
{
	const struct timespec times[] = { { .tv_nsec = UTIME_OMIT },
					  pinfold_timespec_of(status->mtime) };
	int from __close = pinfold_tree_open(tree, names->items[0], status->inode), to __close = -1;
	char *copy __free = NULL;
	const char *name;
	int folder = from < 0 ? -1 : enter(tree, names->items[0], &name);

	if (folder < 0)
		return -1;
	to = openat(folder, DRAFT, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (conclude(folder, name,
		     to >= 0 && !pinfold_content_transfer(from, to, UINT64_MAX) &&
			     !fchmod(to, status->mode & ACCESSPERMS) && !futimens(to, times)))
		return -1;
	copy = pinfold_format("/proc/self/fd/%d", to);
	for (size_t i = 1; i < names->count; i++) {
		folder = enter(tree, names->items[i], &name);
		if (folder < 0 ||
		    conclude(folder, name,
			     !linkat(AT_FDCWD, copy, folder, DRAFT, AT_SYMLINK_FOLLOW)))
			return -1;
	}
	return 0;
}
