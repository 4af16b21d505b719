// SPDX-License-Identifier: GPL-2.0-or-later
/* The simple matcher. It backtracks only to the last star, so it takes polynomial time. */
#include <ctype.h>
#include <string.h>

#include "rules/glob.h"
#include "rules/token.h"

/* Returns how many bytes of @name, which isn't empty, @token matches: 0 for no match. */
static size_t match_token(const struct pinfold_token *token, const char *name, bool fold)
{
	char spellings[PINFOLD_SPELLINGS_MAX][MB_LEN_MAX + 1];
	size_t length = 1;

	if (token->kind == PINFOLD_TOKEN_FAULT)
		return 0;
	if (token->kind == PINFOLD_TOKEN_SET) {
		while (pinfold_byte_continues(name[length]))
			length++;
		return pinfold_token_admits(token, *name, fold) ? length : 0;
	}
	if (token->length == 1)
		return *name == *token->text ||
		       (fold && (uint8_t)*name == pinfold_byte_other_case(*token->text));
	for (size_t i = pinfold_token_spell(token, fold, spellings); i--;) {
		length = strlen(spellings[i]);
		if (!strncmp(name, spellings[i], length))
			return length;
	}
	return 0;
}

static bool match_component(const char *pattern, const char *name, const char *end, bool fold)
{
	const char *star = NULL, *resume = NULL;

	if (name == end)
		return !*pattern || *pattern == '/';
	for (;;) {
		struct pinfold_token token;
		bool more = pinfold_token_next(&pattern, &token);
		size_t length = 0;

		if (more && token.kind == PINFOLD_TOKEN_STAR) {
			star = pattern;
			resume = name;
			continue;
		}
		if (!more && name == end)
			return true;
		if (more && name < end)
			length = match_token(&token, name, fold);
		if (length) {
			name += length;
		} else if (star && resume < end) {
			pattern = star;
			name = ++resume;
		} else {
			return false;
		}
	}
}

/*
 * Matches the components of @pattern before @stop with the first ones of @path,
 * or with the @whole of its @length. Returns the length of the match, or -1.
 */
static ssize_t match_components(const char *pattern, const char *stop, const char *path,
				size_t length, bool whole, unsigned int flags)
{
	const char *name = path, *end = path + length, *deep = NULL, *resume = NULL;

	/* One past @stop, or past @end, means that no component is left. */
	for (;;) {
		if (pattern <= stop && pinfold_component_is_deep(pattern)) {
			pattern += strlen("**/");
			deep = pattern;
			resume = name;
			continue;
		}
		if (pattern > stop && (!whole || name > end))
			return name - path - 1;
		if (pattern <= stop && name <= end) {
			const char *slash = strchrnul(name, '/');

			if (match_component(pattern, name, slash,
					    pinfold_glob_folds(pattern, flags))) {
				pattern = strchrnul(pattern, '/') + 1;
				name = slash + 1;
				continue;
			}
		}
		if (!deep || resume > end)
			return -1;
		resume = strchrnul(resume, '/') + 1;
		name = resume;
		pattern = deep;
	}
}

static bool is_folder(const char *path, size_t length)
{
	return length && path[length - 1] == '/';
}

/* A quick way to rule out most paths: they lack the plain characters that the pattern ends in. */
static bool has_ending(const char *pattern, size_t size, const char *path)
{
	const char *ending = pattern + size;

	while (ending > pattern && isascii(ending[-1]) &&
	       (isalnum(ending[-1]) || strchr("._-", ending[-1])))
		ending--;
	return strcasestr(path, ending);
}

ssize_t pinfold_glob_match(const char *pattern, const char *path, unsigned int flags)
{
	size_t size = strlen(pattern), length = strlen(path);
	bool files = flags & PINFOLD_GLOB_FILES;

	if (!length || *pattern != *path || (files && is_folder(path, length)) ||
	    !has_ending(pattern, size, path))
		return -1;
	if (!is_folder(pattern, size))
		return match_components(pattern, pattern + size, path, length, files, flags);
	if (!is_folder(path, length) ||
	    match_components(pattern, pattern + size - 1, path, length - 1, true, flags) < 0)
		return -1;
	return length;
}

bool pinfold_glob_leads(const char *pattern, const char *path, unsigned int flags)
{
	size_t length = strlen(path);
	bool literal = true;

	if (*pattern != '/' || *path != '/' || is_folder(path, length) ||
	    flags & PINFOLD_GLOB_NO_LEADS)
		return false;
	for (const char *part = pattern + 1, *stop; (stop = strchr(part, '/')); part = stop + 1) {
		if (!(literal && pinfold_component_is_deep(part)) &&
		    match_components(pattern, stop, path, length, true, flags) >= 0)
			return true;
		literal = literal && pinfold_component_is_literal(part);
	}
	return false;
}

bool pinfold_glob_holds(const char *pattern, const char *path)
{
	size_t length = strlen(path);

	if (*pattern != '/' || *path != '/' || !is_folder(path, length))
		return false;
	for (const char *stop = pattern; stop; stop = strchr(stop + 1, '/')) {
		if (match_components(pattern, stop, path, length - 1, true, 0) >= 0)
			return true;
		if (pinfold_component_is_deep(stop + 1))
			break;
	}
	return false;
}
