/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Allocation that aborts rather than fails. Results are released with free(). */
#ifndef PINFOLD_UTIL_ALLOC_H
#define PINFOLD_UTIL_ALLOC_H

#include <stdarg.h>
#include <string.h>

#include "util/macros.h"

/* Returns @pointer, which another allocator made, unless it is NULL. */
void *pinfold_must(void *pointer) __attribute__((returns_nonnull));

/* The memory is zeroed. */
void *pinfold_alloc(size_t count, size_t size);
void *pinfold_resize(void *array, size_t count, size_t size);
char *pinfold_strdup(const char *text);
char *pinfold_strndup(const char *text, size_t length);
char *pinfold_format(const char *format, ...) __printf(1, 2);
char *pinfold_vformat(const char *format, va_list args) __printf(1, 0);

/* For an array that grows only by this macro: adds a zeroed element and points to it. */
#define pinfold_append(array, count)                                    \
	({                                                              \
		(array) = pinfold_grow(array, count, sizeof(*(array))); \
		&(array)[(count)++];                                    \
	})

static inline void *pinfold_grow(void *array, size_t count, size_t size)
{
	/* The capacity is the next power of two, so it needs no field of its own. */
	if (!(count & (count - 1)))
		array = pinfold_resize(array, 2 * count, size);
	memset((char *)array + count * size, 0, size);
	return array;
}

#endif
