// SPDX-License-Identifier: GPL-2.0-or-later
/* Taking patterns apart and putting them together. match.c has the matcher. */
#include "rules/glob.h"

#include <string.h>
#include <uapi/pinfold.h>

#include "rules/token.h"
#include "util/buffer.h"
#include "util/path.h"
#include "util/text.h"

#define BRACES_DEPTH_MAX 32

/* Steps over one escape or set, in which braces and commas mean nothing, or else one byte. */
static const char *step(const char *text)
{
	struct pinfold_token token;

	if (*text != '\\' && *text != '[')
		return text + 1;
	pinfold_token_next(&text, &token);
	return text;
}

/* Returns the comma or brace that ends the alternative at @text, or NULL. */
static const char *alternative_end(const char *text)
{
	for (size_t depth = 0; *text; text = step(text)) {
		if (!depth && (*text == ',' || *text == '}'))
			return text;
		depth += (*text == '{') - (*text == '}');
	}
	return NULL;
}

static const char *expand(const char *text, struct pinfold_strv *patterns, size_t limit,
			  unsigned int depth)
{
	const char *open = text, *close, *end;

	while (*open && *open != '{')
		open = step(open);
	if (!*open) {
		if (patterns->count >= limit)
			return "its braces stand for more than 1024 patterns";
		pinfold_strv_add(patterns, text);
		return NULL;
	}
	if (depth == BRACES_DEPTH_MAX)
		return "it has more than 32 pairs of braces";
	for (close = open; close && *close != '}';)
		close = alternative_end(close + 1);
	if (!close)
		return "a '{' is never closed; write '\\{' for the character itself";

	for (const char *start = open; start != close; start = end) {
		struct pinfold_buffer choice __buffer = {};
		const char *fault;

		end = alternative_end(start + 1);
		pinfold_buffer_add(&choice, text, open - text);
		/* As in a shell, braces with no comma are just characters. */
		if (start == open && end == close) {
			pinfold_buffer_puts(&choice, "\\");
			pinfold_buffer_puts(&choice, open);
		} else {
			pinfold_buffer_add(&choice, start + 1, end - start - 1);
			pinfold_buffer_puts(&choice, close + 1);
		}
		fault = expand(pinfold_buffer_text(&choice), patterns, limit, depth + 1);
		if (fault)
			return fault;
	}
	return NULL;
}

const char *pinfold_glob_expand(const char *text, struct pinfold_strv *patterns)
{
	if (strlen(text) >= PINFOLD_PATH_MAX)
		return "it is longer than 4095 bytes";
	return expand(text, patterns, patterns->count + PINFOLD_GLOB_BRACES_MAX, 0);
}

static void add_escaped(struct pinfold_buffer *out, const char *literal)
{
	for (;;) {
		size_t length = strcspn(literal, "\\*?[{},$");

		pinfold_buffer_add(out, literal, length);
		literal += length;
		if (!*literal)
			return;
		pinfold_buffer_puts(out, "\\");
		pinfold_buffer_add(out, literal++, 1);
	}
}

char *pinfold_glob_escape(const char *literal)
{
	struct pinfold_buffer out = {};

	add_escaped(&out, literal);
	return pinfold_buffer_take(&out);
}

static bool ends_deep(const struct pinfold_buffer *out)
{
	return out->length >= 3 && !memcmp(out->data + out->length - 3, "/**", 3);
}

char *pinfold_glob_join(const char *literal, const char *rest)
{
	struct pinfold_buffer out = {};

	if (strcmp(literal, "/"))
		add_escaped(&out, literal);
	for (size_t length; *rest; rest += length + (rest[length] == '/')) {
		length = strchrnul(rest, '/') - rest;
		if (!length || (length == 1 && *rest == '.') ||
		    (pinfold_component_is_deep(rest) && ends_deep(&out)))
			continue;
		if (length == 2 && pinfold_text_starts(rest, "..")) {
			pinfold_path_pop(&out);
		} else {
			pinfold_buffer_puts(&out, "/");
			pinfold_buffer_add(&out, rest, length);
		}
	}
	if (ends_deep(&out))
		pinfold_path_pop(&out);
	if (!out.length)
		pinfold_buffer_puts(&out, PINFOLD_GLOB_EVERYTHING);
	return pinfold_buffer_take(&out);
}

char *pinfold_glob_split(const char *pattern, const char **rest)
{
	struct pinfold_buffer out = {};
	struct pinfold_token token;

	for (bool first = true; *pattern && pinfold_component_is_literal(pattern); first = false) {
		if (!first)
			pinfold_buffer_puts(&out, "/");
		while (pinfold_token_next(&pattern, &token))
			for (size_t i = 0; i < token.length; i++)
				pinfold_buffer_add(&out, &token.text[i], 1);
		pattern += *pattern == '/';
	}
	if (!out.length)
		pinfold_buffer_puts(&out, "/");
	*rest = pattern;
	return pinfold_buffer_take(&out);
}

const char *pinfold_glob_floating(const char *pattern)
{
	if (!pinfold_text_starts(pattern, PINFOLD_GLOB_ANYWHERE))
		return NULL;
	return pattern + strlen(PINFOLD_GLOB_ANYWHERE);
}

bool pinfold_glob_folds(const char *text, unsigned int flags)
{
	if (flags & PINFOLD_GLOB_EXACT_NAME) {
		const char *slash = strchr(text, '/');

		if (!slash || !slash[1])
			return false;
	}
	return flags & PINFOLD_GLOB_FOLD;
}
