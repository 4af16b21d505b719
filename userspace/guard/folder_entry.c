// SPDX-License-Identifier: GPL-2.0-or-later
#include "guard/folder_entry.h"

#include <string.h>

#include "util/alloc.h"
#include "util/file.h"
#include "util/lookup.h"
#include "util/path.h"
#include "util/places.h"

int pinfold_folder_entry_open(struct pinfold_folder_entry *entry, int base, const char *path,
			      struct pinfold_error *why)
{
	char *folder __free = NULL;

	if (path[0] != '/')
		return pinfold_error_set(why, "the checker can't reach %s", path);
	folder = pinfold_path_parent(path);
	entry->name = pinfold_strdup(strrchr(path, '/') + 1);
	entry->folder = pinfold_path_open(base, folder, O_PATH | O_DIRECTORY);
	if (entry->folder < 0 || fstat(entry->folder, &entry->folder_status))
		return pinfold_error_errno(why, "the checker can't open the folder of %s",
					   entry->name);
	return 0;
}

void pinfold_folder_entry_close(struct pinfold_folder_entry *entry)
{
	pinfold_closep(&entry->folder);
	free(pinfold_take(entry->name));
}

char *pinfold_folder_entry_key(const struct pinfold_folder_entry *entry)
{
	return pinfold_format("%ju %ju %s", (uintmax_t)entry->folder_status.st_dev,
			      (uintmax_t)entry->folder_status.st_ino, entry->name);
}

int pinfold_folder_entry_stat(struct pinfold_folder_entry *entry, struct pinfold_error *why)
{
	entry->status = (struct stat){};
	if (fstatat(entry->folder, entry->name, &entry->status, AT_SYMLINK_NOFOLLOW) &&
	    errno != ENOENT)
		return pinfold_error_errno(why, "the checker can't examine %s", entry->name);
	return 0;
}

bool pinfold_folder_entry_has_same_file(const struct pinfold_folder_entry *entry)
{
	struct stat now;

	return !fstatat(entry->folder, entry->name, &now, AT_SYMLINK_NOFOLLOW) &&
	       now.st_ino == entry->status.st_ino;
}

static char *descriptor_path(int fd)
{
	return pinfold_format("/proc/self/fd/%d", fd);
}

int pinfold_folder_entry_read(struct pinfold_folder_entry *entry, size_t limit,
			      struct pinfold_content *content, struct pinfold_error *why)
{
	int handle __close = openat(entry->folder, entry->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	char *path __free = NULL;
	int fd __close = -1;

	entry->status = (struct stat){};
	if (handle < 0 && errno == ENOENT) {
		*content = (struct pinfold_content){ .data = pinfold_strdup("") };
		return 0;
	}
	if (handle < 0 || fstat(handle, &entry->status))
		return pinfold_error_errno(why, "the checker can't open %s", entry->name);
	if (!S_ISREG(entry->status.st_mode))
		return pinfold_error_set(why, "%s is not a regular file", entry->name);

	/* A lease that the label holds would otherwise stall the supervisor. */
	path = descriptor_path(handle);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	content->data = fd < 0 ? NULL : pinfold_fd_read(fd, limit, &content->size);
	if (!content->data && errno == EFBIG)
		return pinfold_error_set(why, "%s is past the checker's limit of %zu MiB",
					 entry->name, limit >> 20);
	if (!content->data)
		return pinfold_error_errno(why, "the checker can't read %s", entry->name);
	return 0;
}

static int write_copy(const struct pinfold_folder_entry *entry, int fd,
		      const struct pinfold_content *content, mode_t mode, struct pinfold_error *why)
{
	if (fd < 0 || pinfold_fd_write(fd, content->data, content->size) || fchmod(fd, mode))
		return pinfold_error_errno(why, "the checker can't copy %s", entry->name);
	return 0;
}

int pinfold_folder_entry_twin(const struct pinfold_folder_entry *entry,
			      const struct pinfold_content *content, mode_t mode,
			      struct pinfold_error *why)
{
	int fd __close = openat(entry->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

	if (fd < 0 && errno == EOPNOTSUPP)
		return pinfold_error_set(why,
					 "a link can't be checked on this file system; use rename");
	if (write_copy(entry, fd, content, mode, why))
		return -1;
	if (fdatasync(fd))
		return pinfold_error_errno(why, "the checker can't copy %s", entry->name);
	return pinfold_take_fd(&fd);
}

int pinfold_folder_entry_fill(const struct pinfold_folder_entry *entry, int twin,
			      struct pinfold_error *why)
{
	char *path __free = descriptor_path(twin);

	if (linkat(AT_FDCWD, path, entry->folder, entry->name, AT_SYMLINK_FOLLOW))
		return pinfold_error_errno(why, "the checker can't link its copy");
	return 0;
}

int pinfold_folder_entry_chmod_folder(const struct pinfold_folder_entry *entry, mode_t mode)
{
	char *path __free = descriptor_path(entry->folder);

	return chmod(path, mode & ALLPERMS);
}

int pinfold_copy_make(struct pinfold_copy *copy, const struct pinfold_folder_entry *entry,
		      const struct pinfold_content *content, mode_t mode, struct pinfold_error *why)
{
	/* Keep the times: git compares its index's mtime with those of the files that it lists. */
	const struct timespec times[] = { entry->status.st_atim, entry->status.st_mtim };
	char *name __free = pinfold_format(PINFOLD_COPY_PREFIX "%08x%08x", arc4random(),
					   arc4random());

	copy->entry = entry;
	copy->fd = openat(entry->folder, name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
	if (copy->fd >= 0)
		copy->name = pinfold_take(name);
	if (write_copy(entry, copy->fd, content, mode, why))
		return -1;
	if (futimens(copy->fd, times) || fstat(copy->fd, &copy->status))
		return pinfold_error_errno(why, "the checker can't copy %s", entry->name);
	return 0;
}

int pinfold_copy_place(struct pinfold_copy *copy, struct pinfold_error *why)
{
	const struct pinfold_folder_entry *entry = copy->entry;

	/* A program that gave up has removed its lock file, which must not come back. */
	if (!pinfold_folder_entry_has_same_file(entry))
		return pinfold_error_set(why, "%s was replaced during the check", entry->name);
	if (renameat(entry->folder, copy->name, entry->folder, entry->name))
		return pinfold_error_errno(why, "the checker can't replace %s", entry->name);
	free(pinfold_take(copy->name));
	return 0;
}

void pinfold_copy_close(struct pinfold_copy *copy)
{
	pinfold_closep(&copy->fd);
	if (copy->name)
		unlinkat(copy->entry->folder, copy->name, 0);
	free(pinfold_take(copy->name));
}
