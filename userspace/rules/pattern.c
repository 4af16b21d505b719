// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/pattern.h"

#include <ctype.h>
#include <string.h>

#include "rules/token.h"
#include "rules/variable.h"
#include "util/alloc.h"
#include "util/text.h"

static bool is_parent(const char *component)
{
	return pinfold_text_starts(component, "..") && (!component[2] || component[2] == '/');
}

static const char *check_component(const char *component)
{
	const char *cursor = component, *start = component;
	struct pinfold_token token;
	size_t length;

	for (; pinfold_token_next(&cursor, &token); start = cursor) {
		if (token.kind == PINFOLD_TOKEN_FAULT)
			return token.text;
		if (token.kind == PINFOLD_TOKEN_STAR && cursor - start > 1 &&
		    !pinfold_component_is_deep(component))
			return "'**' stands alone between slashes, as in **/*.pem";
		if (*start == '\\' && (isalnum((unsigned char)start[1]) || start[1] == '.'))
			return "folders are separated by '/'; write '\\\\' for a backslash in a name";
		if (*start == '$' && (pinfold_variable_find(start, &length) || length))
			return "a variable can only be the first part of a path; write '\\$' for the character";
		if (*start == '\n' || *start == '\r')
			return "it has a line break in it";
	}
	return NULL;
}

static const char *check_start(const char *pattern, enum pinfold_rule_kind kind)
{
	static const char *const curly_quotes[] = { "\u201c", "\u201d", "\u201e", "\u2018",
						    "\u2019" };

	if (!*pattern)
		return "it is empty";
	if (*pattern == '~')
		return "'~' is only your own home; write another's in full, or './~' for the character";
	if (pinfold_text_starts(pattern, "\u00a0") || pinfold_text_ends(pattern, "\u00a0"))
		return "it begins or ends with a no-break space";
	if (*pattern == '!')
		return "'!' leaves nothing out; use 'except', or './!' for the character";
	if (!strcmp(pattern, "**") || !strcmp(pattern, "**/"))
		return "write '.' for the whole workspace, or '/' for everything";
	if (kind == PINFOLD_RULE_SOCKET && !strcmp(pattern, "@"))
		return "an abstract socket needs a name";
	for (size_t i = 0; i < ARRAY_SIZE(curly_quotes); i++)
		if (pinfold_text_starts(pattern, curly_quotes[i]))
			return "it begins with a curly quote; use straight ones";
	return NULL;
}

static const char *check(const char *pattern, enum pinfold_rule_kind kind)
{
	const char *fault = NULL;
	bool literal = true;
	size_t length;

	if (!pinfold_variable_find_root(pattern, &length)) {
		fault = check_start(pattern, kind);
		length = 0;
	} else if (pattern[length] && pattern[length] != '/') {
		return "a slash must follow the variable";
	}
	for (const char *part = pattern + length; part && !fault; part = strchr(part, '/')) {
		part += *part == '/';
		if (is_parent(part) && !literal)
			return "'..' can't follow a wildcard";
		literal = literal && pinfold_component_is_literal(part);
		fault = check_component(part);
	}
	return fault;
}

int pinfold_pattern_parse(const char *text, enum pinfold_rule_kind kind,
			  struct pinfold_strv *patterns, struct pinfold_error *err)
{
	size_t first = patterns->count, length;
	const struct pinfold_variable *variable = pinfold_variable_find(text, &length);
	char *unbraced __free = NULL;
	const char *fault;

	if (!variable && length)
		return pinfold_variable_refuse(text, err);
	if (variable && text[1] == '{')
		unbraced = pinfold_format("$%.*s%s", (int)length - 3, text + 2, text + length);
	if (strstr(unbraced ?: text, "${") && !strstr(text, "\\${"))
		fault = "a variable can only be the first part of a path";
	else
		fault = pinfold_glob_expand(unbraced ?: text, patterns);
	for (size_t i = first; !fault && i < patterns->count; i++)
		fault = check(patterns->items[i], kind);
	return fault ? pinfold_error_set(err, "bad path '%.200s': %s", text, fault) : 0;
}

bool pinfold_pattern_is_name(const char *pattern)
{
	size_t length;

	return !strchr(pattern, '/') && !pinfold_variable_find_root(pattern, &length) &&
	       strcmp(pattern, ".") && !is_parent(pattern);
}

void pinfold_pattern_resolve(const char *pattern, const struct pinfold_facts *facts, bool widely,
			     struct pinfold_strv *resolved)
{
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
	const struct pinfold_variable *variable;
	size_t length;

	variable = pinfold_variable_find_root(pattern, &length);
	if (variable)
		pinfold_variable_resolve(variable, facts, widely, pattern + length, resolved);
	else if (*pattern == '/' || pinfold_component_is_deep(pattern))
		pinfold_strv_take(resolved, pinfold_glob_join("/", pattern + length));
	else if (workspace)
		pinfold_strv_take(resolved, pinfold_glob_join(workspace, pattern + length));
}
