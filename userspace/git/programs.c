// SPDX-License-Identifier: GPL-2.0-only
#include "git/programs.h"

#include <fnmatch.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/text.h"

#define SEPARATORS ";&|(){}`\n"
#define BLANKS " \t"

/* Each of these runs its first argument: as a command, or as a script wherever that is. */
#define WRAPPERS "@(!|if|then|else|do|exec|command|env|nice|nohup|time|npx|uv|poetry|run)"
#define INTERPRETERS "@(.|source|?(ba|da|z|k|fi)sh|python*([0-9.])|node|tsx|deno|bun|perl|ruby|php)"

/* The usual ways to spell the two folders that a path can start from. */
static const struct {
	const char *spelling;
	const char *meaning;
} folders[] = {
	{ "$(git rev-parse --show-toplevel)", "." },
	{ "`git rev-parse --show-toplevel`", "." },
	{ "${PWD}", "." },
	{ "$PWD", "." },
	{ "${HOME}", "~" },
	{ "$HOME", "~" },
};

static bool take_folder(const char **at, struct pinfold_buffer *word)
{
	for (size_t i = 0; !word->length && i < ARRAY_SIZE(folders); i++) {
		if (pinfold_text_starts(*at, folders[i].spelling)) {
			pinfold_buffer_puts(word, folders[i].meaning);
			*at += strlen(folders[i].spelling);
			return true;
		}
	}
	return false;
}

/* Reads one word, without its quotes. */
static char *take_word(const char **at)
{
	struct pinfold_buffer word = {};
	char quote = 0;

	while (**at && (quote || !strchr(SEPARATORS BLANKS, **at) || !word.length)) {
		if (take_folder(at, &word))
			continue;
		if (!quote && strchr(SEPARATORS BLANKS, **at))
			break;
		if (quote ? **at == quote : strchr("'\"", **at) != NULL) {
			quote = quote ? 0 : **at;
		} else {
			*at += **at == '\\' && quote != '\'' && (*at)[1];
			pinfold_buffer_add(&word, *at, 1);
		}
		++*at;
	}
	return pinfold_buffer_take(&word);
}

void pinfold_gitcommand_programs(const char *command, struct pinfold_strv *paths)
{
	enum {
		PROGRAM,
		SCRIPT,
		INLINE,
		ARGUMENT
	} next = PROGRAM;

	/* An alias or a credential helper that is a shell command begins with "!". */
	for (const char *at = command + (command[0] == '!'); *(at += strspn(at, BLANKS));) {
		const char *start = at;
		char *word __free = take_word(&at);

		if (at == start) {
			at++;
			next = PROGRAM;
		} else if (next == INLINE) {
			pinfold_gitcommand_programs(word, paths);
			next = ARGUMENT;
		} else if (word[0] == '-') {
			if (next == SCRIPT && !fnmatch("-*([a-z])[cm]", word, FNM_EXTMATCH))
				next = INLINE;
		} else if (next != ARGUMENT && !strchr(word, '=')) {
			if (word[0] && !strchr(word, '$') && (next == SCRIPT || strchr(word, '/')))
				pinfold_strv_add(paths, word);
			if (!fnmatch(INTERPRETERS, basename(word), FNM_EXTMATCH))
				next = SCRIPT;
			else if (fnmatch(WRAPPERS, basename(word), FNM_EXTMATCH))
				next = ARGUMENT;
		}
	}
}
