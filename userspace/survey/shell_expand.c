// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/shell_expand.h"

#include <limits.h>
#include <string.h>

#include "rules/glob.h"
#include "util/alloc.h"
#include "util/shell.h"
#include "util/text.h"

#define VALUES_MAX 256 /* of one word */
#define NESTING_MAX 16
#define NAME_BYTES PINFOLD_ALNUM "_"

struct pinfold_scope_variable {
	char *name;
	struct pinfold_strv values;
};

static const char unknown[] = { PINFOLD_EXPAND_UNKNOWN, '\0' };

static struct pinfold_strv *find_values(const struct pinfold_scope *scope, const char *name)
{
	for (size_t i = 0; i < scope->count; i++)
		if (*scope->variables[i].name == *name && !strcmp(scope->variables[i].name, name))
			return &scope->variables[i].values;
	return NULL;
}

struct pinfold_strv *pinfold_scope_values(struct pinfold_scope *scope, const char *name)
{
	if (!find_values(scope, name))
		pinfold_append(scope->variables, scope->count)->name = pinfold_strdup(name);
	return find_values(scope, name);
}

void pinfold_scope_release(struct pinfold_scope *scope)
{
	for (size_t i = 0; i < scope->count; i++) {
		free(scope->variables[i].name);
		pinfold_strv_clear(&scope->variables[i].values);
	}
	free(scope->variables);
	pinfold_strv_clear(&scope->self);
}

static void expand(struct pinfold_scope *scope, const char *word, unsigned int depth,
		   struct pinfold_strv *values);

/* Replaces @values by every combination of a value and one of @endings. */
static void append_each(struct pinfold_strv *values, const struct pinfold_strv *endings)
{
	struct pinfold_strv starts __strv = *values;

	*values = (struct pinfold_strv){};
	for (size_t i = 0; i < starts.count * endings->count && i < VALUES_MAX; i++) {
		const char *start = starts.items[i / endings->count];
		const char *ending = endings->items[i % endings->count];

		if (strlen(start) + strlen(ending) < PATH_MAX)
			pinfold_strv_take(values, pinfold_format("%s%s", start, ending));
	}
}

static void append(struct pinfold_strv *values, const char *ending)
{
	append_each(values, &(struct pinfold_strv){ (char *[]){ (char *)ending, NULL }, 1 });
}

static void add_variable(const struct pinfold_scope *scope, const char *name,
			 struct pinfold_strv *values)
{
	const struct pinfold_strv *given = find_values(scope, name);
	const char *inherited = scope->inherits ? getenv(name) : NULL;

	if (!strcmp(name, "0") || !strcmp(name, "BASH_SOURCE"))
		given = &scope->self;
	if (given)
		pinfold_strv_add_all(values, given);
	/* PWD and the like describe where Pinfold was started, not where the script will run. */
	if (inherited && !pinfold_text_ends(name, "PWD") && !pinfold_text_ends(name, "PATH")) {
		char *pattern __free = pinfold_glob_escape(inherited);

		pinfold_strv_add_unique(values, pattern);
	}
}

/* What stands between the braces of ${...}. */
static void add_parameter(struct pinfold_scope *scope, const char *text, unsigned int depth,
			  struct pinfold_strv *values)
{
	const char *rest = text + strspn(text, NAME_BYTES);
	char *name __free = pinfold_strndup(text, rest - text);

	if (pinfold_text_starts(text, "(%):-%")) {
		pinfold_strv_add_all(values, &scope->self);
		return;
	}
	if (pinfold_text_starts(text, "${")) {
		char *inner __free = NULL;

		rest = pinfold_shell_skip(text);
		inner = pinfold_strndup(text, rest - text);
		expand(scope, inner, depth, values);
	} else {
		add_variable(scope, name, values);
	}
	if (*rest == '[')
		rest += strcspn(rest, "]") + !!strchr(rest, ']');

	if (strspn(rest + (*rest == ':'), "-=")) {
		expand(scope, rest + (*rest == ':') + 1, depth, values);
	} else if (!strcmp(rest, "%/*")) {
		append(values, "/..");
	} else if (*rest == ':' && pinfold_text_consists_of(rest, ":aAPh")) {
		for (; (rest = strchr(rest, 'h')); rest++)
			append(values, "/..");
	} else if (*rest && strcmp(rest, "%/")) {
		pinfold_strv_clear(values);
	}
}

/* The output of the few commands with which scripts find their own files. */
static void add_output(struct pinfold_scope *scope, const char *text, unsigned int depth,
		       struct pinfold_strv *values)
{
	static const char *const endings[][2] = {
		{ "dirname", "/.." }, { "readlink", "" },    { "realpath", "" },
		{ "cd", "" },	      { "echo", "" },	     { "ls", "" },
		{ "find", "/**/*" },  { "expand_path", "" },
	};
	struct pinfold_strv words __strv = {};
	size_t first = 1;

	if (!pinfold_shell_next_command(&text, &words))
		return;
	if (!strcmp(words.items[0], "pwd"))
		add_variable(scope, "PWD", values);
	if (pinfold_strv_contains(&words, "--show-toplevel"))
		add_variable(scope, "GIT_WORK_TREE", values);
	if (!strcmp(words.items[0], "status")) {
		pinfold_strv_add_all(values, &scope->self);
		if (pinfold_strv_contains(&words, "dirname"))
			append(values, "/..");
	}
	while (first < words.count && words.items[first][0] == '-')
		first++;
	for (size_t i = 0; i < ARRAY_SIZE(endings) && first < words.count; i++) {
		if (!strcmp(words.items[0], endings[i][0])) {
			expand(scope, words.items[first], depth, values);
			append(values, endings[i][1]);
		}
	}
}

/* Adds the values of the substitution at @at, and returns its end. */
static const char *add_substitution(struct pinfold_scope *scope, const char *at, unsigned int depth,
				    struct pinfold_strv *values)
{
	const char *start = at + (*at == '$');
	size_t length = strspn(start, NAME_BYTES) ?: !!*start;
	bool group = *start && strchr("{(`", *start);
	char *text __free = group ? pinfold_shell_inside(start) : pinfold_strndup(start, length);

	if (!group)
		add_variable(scope, text, values);
	else if (*start == '{')
		add_parameter(scope, text, depth, values);
	else
		add_output(scope, text, depth, values);
	if (!values->count)
		pinfold_strv_add(values, unknown);
	return group ? pinfold_shell_skip(at) : start + length;
}

static void add_literal(struct pinfold_strv *values, const char *text, size_t length)
{
	char *literal __free = pinfold_strndup(text, length);

	pinfold_strv_take(values, pinfold_glob_escape(literal));
}

/* Adds the values of the part of @word at @at, and returns its end. */
static const char *add_part(struct pinfold_scope *scope, const char *word, const char *at,
			    bool quoted, unsigned int depth, struct pinfold_strv *values)
{
	size_t length = strcspn(at + 1, "$`\\\"'(~") + 1;

	if (*at == '$' || *at == '`' || (*at == '(' && at == word))
		return add_substitution(scope, at, depth, values);
	if (*at == '\\' && at[1]) {
		add_literal(values, at + 1, 1);
		return at + 2;
	}
	if (quoted) {
		add_literal(values, at, length);
	} else if (*at == '~' && (at == word || at[-1] == ':') && strchr("/:", at[1])) {
		add_variable(scope, "HOME", values);
		return at + 1;
	} else if (*at == '\'' || *at == '(') {
		char *inside __free = pinfold_shell_inside(at);

		/* After a pattern, zsh takes what is in brackets as conditions on the files. */
		add_literal(values, inside, *at == '(' ? 0 : strlen(inside));
		length = pinfold_shell_skip(at) - at;
	} else {
		pinfold_strv_take(values, pinfold_strndup(at, length));
	}
	return at + length;
}

static void expand(struct pinfold_scope *scope, const char *word, unsigned int depth,
		   struct pinfold_strv *values)
{
	struct pinfold_strv so_far __strv = {};
	bool quoted = false;

	if (depth == NESTING_MAX || strlen(word) >= PATH_MAX)
		return;
	pinfold_strv_add(&so_far, "");
	for (const char *at = word; *at;) {
		struct pinfold_strv part __strv = {};

		if (*at == '"') {
			quoted = !quoted;
			at++;
			continue;
		}
		at = add_part(scope, word, at, quoted, depth + 1, &part);
		append_each(&so_far, &part);
	}
	pinfold_strv_for_each(value, &so_far)
		pinfold_strv_add_unique(values, value);
}

void pinfold_expand_word(struct pinfold_scope *scope, const char *word, struct pinfold_strv *values)
{
	expand(scope, word, 0, values);
}
