// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/programs.h"

#include <fnmatch.h>

#include "util/alloc.h"
#include "util/buffer.h"
#include "util/shell.h"
#include "util/text.h"

#define NESTING_MAX 8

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

static void add_programs(const char *text, unsigned int depth, struct pinfold_strv *paths);

/* Returns @at without its quotes. Adds the programs that its command substitutions run. */
static char *unquote(const char *at, unsigned int depth, struct pinfold_strv *paths)
{
	struct pinfold_buffer word = {};
	bool quoted = false;

	while (*at) {
		char *inside __free = NULL;
		const char *end = at + 1;

		if (take_folder(&at, &word))
			continue;
		if (*at == '"') {
			quoted = !quoted;
		} else if (*at == '\'' && !quoted) {
			inside = pinfold_shell_inside(at);
			end = pinfold_shell_skip(at);
			pinfold_buffer_puts(&word, inside);
		} else if (*at == '`' || *at == '(') {
			inside = pinfold_shell_inside(at);
			end = pinfold_shell_skip(at);
			add_programs(inside, depth + 1, paths);
			pinfold_buffer_add(&word, at, end - at);
		} else {
			end += *at == '\\' && at[1];
			pinfold_buffer_add(&word, end - 1, 1);
		}
		at = end;
	}
	return pinfold_buffer_take(&word);
}

static void add_command(const struct pinfold_strv *words, unsigned int depth,
			struct pinfold_strv *paths)
{
	enum {
		PROGRAM,
		SCRIPT,
		INLINE,
		ARGUMENT
	} next = PROGRAM;

	pinfold_strv_for_each(spelt, words) {
		char *word __free = unquote(spelt, depth, paths);

		/* The start of a group, or of a function's body. */
		if (!strcmp(spelt, "{") || pinfold_text_ends(spelt, "()") ||
		    pinfold_text_ends(spelt, "(){")) {
			next = PROGRAM;
		} else if (next == INLINE) {
			add_programs(word, depth + 1, paths);
			next = ARGUMENT;
		} else if (word[0] == '-') {
			if (next == SCRIPT && !fnmatch("-*([a-z])[cm]", word, FNM_EXTMATCH))
				next = INLINE;
		} else if (next != ARGUMENT && !strchr(word, '=')) {
			if (word[0] && word[0] != '(' && !strpbrk(word, "$`") &&
			    (next == SCRIPT || strchr(word, '/')))
				pinfold_strv_add_unique(paths, word);
			if (!fnmatch(INTERPRETERS, basename(word), FNM_EXTMATCH))
				next = SCRIPT;
			else if (fnmatch(WRAPPERS, basename(word), FNM_EXTMATCH))
				next = ARGUMENT;
		}
	}
}

static void add_programs(const char *text, unsigned int depth, struct pinfold_strv *paths)
{
	struct pinfold_strv words __strv = {};

	while (depth < NESTING_MAX && pinfold_shell_next_command(&text, &words))
		add_command(&words, depth, paths);
}

void pinfold_git_command_programs(const char *command, struct pinfold_strv *paths)
{
	/* An alias or a credential helper that is a shell command begins with "!". */
	add_programs(command + (command[0] == '!'), 0, paths);
}
