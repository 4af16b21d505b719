/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Untrusted bytes, made safe for where they are going. The caller frees each result. */
#ifndef PINFOLD_UTIL_TEXT_H
#define PINFOLD_UTIL_TEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"

#define PINFOLD_DIGITS "0123456789"
#define PINFOLD_ALNUM "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" PINFOLD_DIGITS

/*
 * For one line of a terminal. Control characters, those that reorder or hide
 * text, and bytes that aren't UTF-8 are shown byte by byte as \xNN.
 */
char *pinfold_text_escape(const char *text);

/* As one word for a shell, quoted only if it needs to be, and safe on a terminal too. */
char *pinfold_text_quote(const char *text);

/* As a JSON string. A byte that isn't UTF-8 becomes the four characters \xNN. */
json_t *pinfold_text_json(const char *text);

/* The same string, quoted and appended to @out, for where Jansson would cost too much. */
void pinfold_text_add_json(struct pinfold_buffer *out, const char *text);

/* A number of bytes, rounded for a person to read: "1.5 GiB". */
char *pinfold_text_size(uint64_t bytes);

/* FNV-1a. The names of stored files hold its results. */
uint64_t pinfold_text_hash(const char *text, size_t length);

static inline bool pinfold_text_consists_of(const char *text, const char *bytes)
{
	return !text[strspn(text, bytes)];
}

/* Whether it is all ASCII, with no control character. */
static inline bool pinfold_text_is_printable(const char *text)
{
	while (*text >= ' ' && *text <= '~')
		text++;
	return !*text;
}

static inline bool pinfold_text_starts(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* Some editors save one at the start of a file. */
static inline const char *pinfold_text_past_byte_order_mark(const char *text)
{
	return text + (pinfold_text_starts(text, "\xef\xbb\xbf") ? 3 : 0);
}

static inline bool pinfold_text_ends(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcmp(text + length - tail, suffix);
}

#endif
