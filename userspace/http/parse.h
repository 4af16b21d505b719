/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the proxy's parsers share. They read from memory, keep no state and allocate nothing. */
#ifndef PINFOLD_HTTP_PARSE_H
#define PINFOLD_HTTP_PARSE_H

#include <event2/buffer.h>
#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

/* The most that is held back while an HTTP head or a TLS ClientHello is incomplete. */
#define PINFOLD_PARSE_MAX (64 << 10)

/* A parser returns the length of what it has read, or one of these. */
#define PINFOLD_PARSE_MORE 0
#define PINFOLD_PARSE_BAD  (-1)

/* Points into the parser's input. */
struct pinfold_span {
	const char *at;
	size_t length;
};

/* Whether @span is @word, in any letter case. */
static inline bool pinfold_span_is(struct pinfold_span span, const char *word)
{
	return span.length == strlen(word) && !strncasecmp(span.at, word, span.length);
}

/* As much of @buffer as a parser may look at. */
static inline struct pinfold_span pinfold_parse_input(struct evbuffer *buffer)
{
	size_t length = MIN(evbuffer_get_length(buffer), PINFOLD_PARSE_MAX);

	return (struct pinfold_span){ (char *)evbuffer_pullup(buffer, length) ?: "", length };
}

/* Whether a parser refused @input, or needs more than PINFOLD_PARSE_MAX bytes. */
static inline bool pinfold_parse_failed(int result, struct pinfold_span input)
{
	return result == PINFOLD_PARSE_BAD ||
	       (result == PINFOLD_PARSE_MORE && input.length == PINFOLD_PARSE_MAX);
}

#endif
