// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/file.h"

#include "util/alloc.h"
#include "util/buffer.h"

#define CHUNK 4096

char *pinfold_fd_read(int fd, size_t limit, size_t *size)
{
	struct pinfold_buffer in __buffer = {};
	ssize_t got;

	do {
		char *end = pinfold_buffer_reserve(&in, CHUNK);

		got = TEMP_FAILURE_RETRY(read(fd, end, in.capacity - in.length - 1));
		if (got < 0)
			return NULL;
		in.length += got;
		if (in.length > limit) {
			errno = EFBIG;
			return NULL;
		}
	} while (got);
	if (size)
		*size = in.length;
	return pinfold_buffer_take(&in);
}

char *pinfold_file_read(int dir, const char *path, size_t limit, size_t *size)
{
	/* Without O_NONBLOCK, a FIFO in the file's place would block the caller for ever. */
	int fd __close = openat(dir, path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	return fd < 0 ? NULL : pinfold_fd_read(fd, limit, size);
}

int pinfold_fd_write(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));

		if (put < 0)
			return -1;
		done += put;
	}
	return 0;
}

int pinfold_file_set(int dir, const char *path, const char *text)
{
	int fd __close = openat(dir, path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -1 : pinfold_fd_write(fd, text, strlen(text));
}

int pinfold_file_replace(int dir, const char *path, mode_t mode, const void *data, size_t size)
{
	char *draft __free = pinfold_format("%s.%d~", path, getpid());
	int fd __close = -1;
	int saved;

	unlinkat(dir, draft, 0);
	fd = openat(dir, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (fd < 0)
		return -1;
	if (!pinfold_fd_write(fd, data, size) && !renameat(dir, draft, dir, path))
		return 0;
	saved = errno;
	unlinkat(dir, draft, 0);
	errno = saved;
	return -1;
}

rlim_t pinfold_file_raise_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files))
		return 0;
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	return files.rlim_max;
}
