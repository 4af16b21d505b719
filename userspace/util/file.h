/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whole files. Each call fails with errno set. */
#ifndef PINFOLD_UTIL_FILE_H
#define PINFOLD_UTIL_FILE_H

#include <fcntl.h>
#include <stddef.h>
#include <sys/resource.h>

/* Returns the rest of @fd with a NUL after it; EFBIG past @limit bytes. @size may be NULL. */
char *pinfold_fd_read(int fd, size_t limit, size_t *size);
char *pinfold_file_read(int dir, const char *path, size_t limit, size_t *size);

int pinfold_fd_write(int fd, const void *data, size_t size);
/* Writes to a file that exists, such as a setting in /proc or a cgroup. */
int pinfold_file_set(int dir, const char *path, const char *text);
/* Creates or replaces @path so that no reader, and no crash of the caller, sees half of it. */
int pinfold_file_replace(int dir, const char *path, mode_t mode, const void *data, size_t size);

/* Raises the soft limit on open files to the hard limit, and returns it. */
rlim_t pinfold_file_raise_limit(void);

#endif
