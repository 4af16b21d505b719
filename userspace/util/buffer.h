/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A run of bytes that grows. A zeroed one is empty. */
#ifndef PINFOLD_UTIL_BUFFER_H
#define PINFOLD_UTIL_BUFFER_H

#include <string.h>

#include "util/cleanup.h"
#include "util/macros.h"

struct pinfold_buffer {
	char *data;
	size_t length;
	size_t capacity;
};

void pinfold_buffer_grow(struct pinfold_buffer *buffer, size_t more);

/* Returns the end, with room for @more bytes and a NUL. The caller adds to the length. */
static inline char *pinfold_buffer_reserve(struct pinfold_buffer *buffer, size_t more)
{
	if (buffer->capacity - buffer->length <= more)
		pinfold_buffer_grow(buffer, more);
	return buffer->data + buffer->length;
}

static inline void pinfold_buffer_add(struct pinfold_buffer *buffer, const void *data, size_t size)
{
	memcpy(pinfold_buffer_reserve(buffer, size), data, size);
	buffer->length += size;
}

static inline void pinfold_buffer_puts(struct pinfold_buffer *buffer, const char *text)
{
	pinfold_buffer_add(buffer, text, strlen(text));
}

/* With its NUL, for a run of strings such as a command's arguments. */
static inline void pinfold_buffer_add_word(struct pinfold_buffer *buffer, const char *word)
{
	pinfold_buffer_add(buffer, word, strlen(word) + 1);
}

/* The contents as a string, until the next change. */
static inline char *pinfold_buffer_text(struct pinfold_buffer *buffer)
{
	*pinfold_buffer_reserve(buffer, 0) = '\0';
	return buffer->data;
}

void pinfold_buffer_printf(struct pinfold_buffer *buffer, const char *format, ...) __printf(2, 3);
/* The contents as a string for the caller to free. The buffer is left empty. */
char *pinfold_buffer_take(struct pinfold_buffer *buffer);
void pinfold_buffer_clear(struct pinfold_buffer *buffer);

#define __buffer __cleanup(pinfold_buffer_clear)

#endif
