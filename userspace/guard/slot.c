// SPDX-License-Identifier: GPL-2.0-only
#include "guard/slot.h"

#include <string.h>

#include "site/lookup.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"
#include "util/places.h"

int pinfold_slot_open(struct pinfold_slot *slot, int base, const char *path,
		      struct pinfold_error *why)
{
	char *folder __free = NULL;

	if (path[0] != '/')
		return pinfold_error_set(why, "the checker can't reach %s", path);
	folder = pinfold_path_parent(path);
	slot->name = pinfold_strdup(strrchr(path, '/') + 1);
	slot->folder = pinfold_path_open(base, folder, O_PATH | O_DIRECTORY);
	if (slot->folder < 0 || fstat(slot->folder, &slot->folder_status))
		return pinfold_error_errno(why, "the checker can't open the folder of %s",
					   slot->name);
	return 0;
}

void pinfold_slot_close(struct pinfold_slot *slot)
{
	pinfold_closep(&slot->folder);
	free(pinfold_take(slot->name));
}

char *pinfold_slot_place(const struct pinfold_slot *slot)
{
	return pinfold_format("%ju %ju %s", (uintmax_t)slot->folder_status.st_dev,
			      (uintmax_t)slot->folder_status.st_ino, slot->name);
}

int pinfold_slot_stat(struct pinfold_slot *slot, struct pinfold_error *why)
{
	slot->status = (struct stat){};
	if (fstatat(slot->folder, slot->name, &slot->status, AT_SYMLINK_NOFOLLOW) &&
	    errno != ENOENT)
		return pinfold_error_errno(why, "the checker can't examine %s", slot->name);
	return 0;
}

bool pinfold_slot_has_same_file(const struct pinfold_slot *slot)
{
	struct stat now;

	return !fstatat(slot->folder, slot->name, &now, AT_SYMLINK_NOFOLLOW) &&
	       now.st_ino == slot->status.st_ino;
}

static char *descriptor_path(int fd)
{
	return pinfold_format("/proc/self/fd/%d", fd);
}

int pinfold_slot_read(struct pinfold_slot *slot, size_t limit, struct pinfold_content *content,
		      struct pinfold_error *why)
{
	int handle __close = openat(slot->folder, slot->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	char *path __free = NULL;
	int fd __close = -1;

	slot->status = (struct stat){};
	if (handle < 0 && errno == ENOENT) {
		*content = (struct pinfold_content){ .data = pinfold_strdup("") };
		return 0;
	}
	if (handle < 0 || fstat(handle, &slot->status))
		return pinfold_error_errno(why, "the checker can't open %s", slot->name);
	if (!S_ISREG(slot->status.st_mode))
		return pinfold_error_set(why, "%s is not a regular file", slot->name);

	/* A lease that the label holds would otherwise stall the supervisor. */
	path = descriptor_path(handle);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	content->data = fd < 0 ? NULL : pinfold_fd_read(fd, limit, &content->size);
	if (!content->data && errno == EFBIG)
		return pinfold_error_set(why, "%s is past the checker's limit of %zu MiB",
					 slot->name, limit >> 20);
	if (!content->data)
		return pinfold_error_errno(why, "the checker can't read %s", slot->name);
	return 0;
}

static int write_copy(const struct pinfold_slot *slot, int fd,
		      const struct pinfold_content *content, mode_t mode, struct pinfold_error *why)
{
	if (fd < 0 || pinfold_fd_write(fd, content->data, content->size) || fchmod(fd, mode))
		return pinfold_error_errno(why, "the checker can't copy %s", slot->name);
	return 0;
}

int pinfold_slot_twin(const struct pinfold_slot *slot, const struct pinfold_content *content,
		      mode_t mode, struct pinfold_error *why)
{
	int fd __close = openat(slot->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

	if (fd < 0 && errno == EOPNOTSUPP)
		return pinfold_error_set(why,
					 "a link can't be checked on this file system; use rename");
	if (write_copy(slot, fd, content, mode, why))
		return -1;
	if (fdatasync(fd))
		return pinfold_error_errno(why, "the checker can't copy %s", slot->name);
	return pinfold_take_fd(&fd);
}

int pinfold_slot_fill(const struct pinfold_slot *slot, int twin, struct pinfold_error *why)
{
	char *path __free = descriptor_path(twin);

	if (linkat(AT_FDCWD, path, slot->folder, slot->name, AT_SYMLINK_FOLLOW))
		return pinfold_error_errno(why, "the checker can't link its copy");
	return 0;
}

int pinfold_slot_chmod_folder(const struct pinfold_slot *slot, mode_t mode)
{
	char *path __free = descriptor_path(slot->folder);

	return chmod(path, mode & ALLPERMS);
}

int pinfold_copy_make(struct pinfold_copy *copy, const struct pinfold_slot *slot,
		      const struct pinfold_content *content, mode_t mode, struct pinfold_error *why)
{
	/* Git goes by the time of its index to tell which entries it can trust. */
	const struct timespec times[] = { slot->status.st_atim, slot->status.st_mtim };
	char *name __free = pinfold_format(PINFOLD_COPY_PREFIX "%08x%08x", arc4random(),
					   arc4random());

	copy->slot = slot;
	copy->fd = openat(slot->folder, name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
	if (copy->fd >= 0)
		copy->name = pinfold_take(name);
	if (write_copy(slot, copy->fd, content, mode, why))
		return -1;
	if (futimens(copy->fd, times) || fstat(copy->fd, &copy->status))
		return pinfold_error_errno(why, "the checker can't copy %s", slot->name);
	return 0;
}

int pinfold_copy_place(struct pinfold_copy *copy, struct pinfold_error *why)
{
	const struct pinfold_slot *slot = copy->slot;

	/* A program that gave up has removed its lock file, which must not come back. */
	if (!pinfold_slot_has_same_file(slot))
		return pinfold_error_set(why, "%s was replaced during the check", slot->name);
	if (renameat(slot->folder, copy->name, slot->folder, slot->name))
		return pinfold_error_errno(why, "the checker can't replace %s", slot->name);
	free(pinfold_take(copy->name));
	return 0;
}

void pinfold_copy_close(struct pinfold_copy *copy)
{
	pinfold_closep(&copy->fd);
	if (copy->name)
		unlinkat(copy->slot->folder, copy->name, 0);
	free(pinfold_take(copy->name));
}
