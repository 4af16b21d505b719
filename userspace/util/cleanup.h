/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Variables that release what they hold when they go out of scope. */
#ifndef PINFOLD_UTIL_CLEANUP_H
#define PINFOLD_UTIL_CLEANUP_H

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define __cleanup(function) __attribute__((cleanup(function)))

/* Defines @release##p, for __cleanup() on a pointer that may be NULL. */
#define PINFOLD_DEFINE_CLEANUP(type, release)        \
	static inline void release##p(type *pointer) \
	{                                            \
		int saved = errno;                   \
                                                     \
		if (*pointer)                        \
			release(*pointer);           \
		errno = saved;                       \
	}

static inline void pinfold_freep(void *pointer)
{
	free(*(void **)pointer);
}

static inline void pinfold_closep(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

PINFOLD_DEFINE_CLEANUP(FILE *, fclose)
PINFOLD_DEFINE_CLEANUP(DIR *, closedir)

#define __free __cleanup(pinfold_freep)
#define __close __cleanup(pinfold_closep)
#define __fclose __cleanup(fclosep)
#define __closedir __cleanup(closedirp)

/* These move a value out of its variable, so that it outlives the scope. */
#define pinfold_take(pointer)                       \
	({                                          \
		typeof(pointer) *from = &(pointer); \
		typeof(pointer) taken = *from;      \
		*from = NULL;                       \
		taken;                              \
	})

static inline int pinfold_take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

#endif
