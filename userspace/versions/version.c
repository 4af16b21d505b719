// SPDX-License-Identifier: GPL-2.0-or-later
#include "versions/version.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>

#include "util/alloc.h"
#include "util/cleanup.h"
#include "versions/digest.h"

#define OPEN_FLAGS (O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)

static int64_t nanoseconds(struct statx_timestamp time)
{
	return (uint64_t)time.tv_sec * PINFOLD_NS_PER_SECOND + time.tv_nsec;
}

int pinfold_version_look(struct pinfold_version *version, int folder, const char *name)
{
	char text[PATH_MAX];
	struct statx found;
	ssize_t length;

	*version = (struct pinfold_version){};
	if (folder < 0)
		return 0;
	if (statx(folder, name, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT,
		  STATX_BASIC_STATS | STATX_BTIME, &found))
		return errno == ENOENT ? 0 : -1;
	if (S_ISLNK(found.stx_mode)) {
		length = readlinkat(folder, name, text, sizeof(text));
		if (length < 0)
			return errno == ENOENT ? 0 : -1;
		version->text = pinfold_strndup(text, length);
	}
	version->status = (struct pinfold_status){
		.inode = found.stx_ino,
		.born = found.stx_mask & STATX_BTIME ? nanoseconds(found.stx_btime) : 0,
		.mtime = nanoseconds(found.stx_mtime),
		.ctime = nanoseconds(found.stx_ctime),
		.size = found.stx_size,
		.mode = found.stx_mode,
		.links = found.stx_nlink,
		.uid = found.stx_uid,
		.gid = found.stx_gid,
	};
	return 0;
}

void pinfold_version_release(struct pinfold_version *version)
{
	free(pinfold_take(version->text));
}

/* Gives the owner read permission for as long as the open takes. */
static int open_unreadable(int folder, const char *name)
{
	int handle __close = openat(folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	char *path __free = pinfold_format("/proc/self/fd/%d", handle);
	struct stat status;
	int fd;

	if (handle < 0 || fstat(handle, &status))
		return -1;
	if (!S_ISREG(status.st_mode) || chmod(path, status.st_mode | 0400)) {
		errno = EACCES;
		return -1;
	}
	fd = open(path, OPEN_FLAGS);
	chmod(path, status.st_mode);
	return fd;
}

int pinfold_version_open(int folder, const char *name, uint64_t inode)
{
	int fd __close = openat(folder, name, OPEN_FLAGS | O_NOFOLLOW);
	struct stat status;

	if (fd < 0 && errno == EACCES)
		fd = open_unreadable(folder, name);
	if (fd < 0 || fstat(fd, &status))
		return -1;
	if (!S_ISREG(status.st_mode) || (inode && status.st_ino != inode)) {
		errno = ESTALE;
		return -1;
	}
	return pinfold_take_fd(&fd);
}

/* An overlay gives a file a new time of birth when it copies it up. */
bool pinfold_status_same_inode(const struct pinfold_status *a, const struct pinfold_status *b)
{
	return a->inode == b->inode && (a->mode & S_IFMT) == (b->mode & S_IFMT) &&
	       (a->born == b->born || pinfold_status_same_stamp(a, b));
}

bool pinfold_version_is_unchanged(const struct pinfold_version *then,
				  const struct pinfold_version *now, int folder, const char *name)
{
	int fd __close = -1;

	/* A label can change their mode by another name, and there is nothing to lose in them. */
	if (S_ISFIFO(now->status.mode) || S_ISSOCK(now->status.mode))
		return (then->status.mode & S_IFMT) == (now->status.mode & S_IFMT);
	if (then->status.mode != now->status.mode)
		return false;
	if (S_ISLNK(now->status.mode))
		return !strcmp(then->text, now->text);
	if (!S_ISREG(now->status.mode) || pinfold_status_same_stamp(&then->status, &now->status))
		return true;
	if (!then->status.digest)
		return false;
	fd = pinfold_version_open(folder, name, now->status.inode);
	return pinfold_digest_of_file(fd, now->status.size, name) == then->status.digest;
}
