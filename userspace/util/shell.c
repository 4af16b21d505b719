// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/shell.h"

#include <string.h>

#include "util/alloc.h"
#include "util/text.h"

#define NESTING_MAX 32
#define ARRAY_LINES_MAX 256

static char closer_of(char opener)
{
	return opener == '(' ? ')' : opener == '{' ? '}' : opener;
}

static const char *skip(const char *at, bool quoted, unsigned int depth);

/* Returns the closing character of the group at @at, or the end of the line. */
static const char *find_closer(const char *at, unsigned int depth)
{
	char closer = closer_of(*at++);

	while (*at && *at != '\n' && *at != closer)
		at = closer == '\'' || depth > NESTING_MAX ? at + 1 :
							     skip(at, closer == '"', depth + 1);
	return at;
}

static const char *skip(const char *at, bool quoted, unsigned int depth)
{
	if (*at == '\\' && at[1])
		return at + 2;
	if (*at == '$' && (at[1] == '(' || at[1] == '{'))
		at++;
	else if (!strchr(quoted ? "`" : "`'\"(", *at))
		return at + 1;
	at = find_closer(at, depth);
	return at + (*at && *at != '\n');
}

const char *pinfold_shell_skip(const char *text)
{
	return skip(text, false, 0);
}

char *pinfold_shell_inside(const char *text)
{
	return pinfold_strndup(text + 1, find_closer(text, 0) - text - 1);
}

/* Copies the array at @at as one line, without comments. Returns its end, or NULL. */
static const char *join_array(const char *at, struct pinfold_buffer *word)
{
	size_t lines = 0;

	pinfold_buffer_add(word, at++, 1);
	while (*at && *at != ')' && lines < ARRAY_LINES_MAX) {
		const char *end = pinfold_shell_skip(at);

		if (*at == '#' && strchr(" \t\n(", at[-1]))
			end = strchrnul(at, '\n');
		else
			pinfold_buffer_add(word, *at == '\n' ? " " : at, end - at);
		lines += *at == '\n';
		at = end;
	}
	pinfold_buffer_puts(word, ")");
	return *at == ')' ? at + 1 : NULL;
}

static char *read_word(const char **cursor)
{
	struct pinfold_buffer word = {};
	const char *at = *cursor, *end;

	for (; *at && !strchr(" \t\r\n;&|<>)", *at); at = end) {
		size_t length = word.length;

		end = *at == '(' && length && at[-1] == '=' ? join_array(at, &word) : NULL;
		if (end)
			continue;
		word.length = length;
		end = pinfold_shell_skip(at);
		if (!pinfold_text_starts(at, "\\\n"))
			pinfold_buffer_add(&word, at, end - at);
	}
	*cursor = at;
	return pinfold_buffer_take(&word);
}

bool pinfold_shell_next_command(const char **cursor, struct pinfold_strv *words)
{
	const char *at = *cursor;
	bool output = false;

	pinfold_strv_clear(words);
	while (*at) {
		if (strchr("\n;&|)", *at) || (*at == '(' && !words->count)) {
			if (words->count)
				break;
			at++;
		} else if (*at == '#') {
			at = strchrnul(at, '\n');
		} else if (strchr(" \t\r<>", *at)) {
			output |= *at++ == '>';
		} else {
			char *word __free = read_word(&at);

			if (*word && !output)
				pinfold_strv_add(words, word);
			output = false;
		}
	}
	*cursor = at;
	return words->count;
}
