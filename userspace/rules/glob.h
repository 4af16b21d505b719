/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Path patterns: their syntax, and a simple matcher that the compiled table is tested against.
 *
 * A "resolved" pattern begins with "/" or "@" and has no variable, braces, "." or "..". A
 * backslash makes the next byte literal. A pattern also covers everything beneath its match,
 * unless it ends in a slash: then it names that folder alone.
 *
 * A path is spelt as the kernel's matcher sees it: a folder's path ends in a slash.
 */
#ifndef PINFOLD_RULES_GLOB_H
#define PINFOLD_RULES_GLOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/strv.h"

#define PINFOLD_GLOB_EVERYTHING "/**"
#define PINFOLD_GLOB_ANYWHERE	"/**/"
#define PINFOLD_GLOB_BRACES_MAX 1024 /* patterns that one set of braces may stand for */

#define PINFOLD_GLOB_FOLD  0x1 /* in any letter case */
#define PINFOLD_GLOB_FILES 0x2 /* match only files */
#define PINFOLD_GLOB_NO_LEADS 0x4 /* pinfold_glob_leads() is always false */
#define PINFOLD_GLOB_EXACT_NAME 0x8 /* with FOLD: the last component keeps its case */

/* Expands the braces in @text into @patterns. Returns NULL, or what is wrong. */
const char *pinfold_glob_expand(const char *text, struct pinfold_strv *patterns);

/* Returns a new pattern that matches just @literal. */
char *pinfold_glob_escape(const char *literal);

/*
 * Returns the new resolved pattern for @rest, a relative pattern or "", beneath
 * the absolute path @literal.
 */
char *pinfold_glob_join(const char *literal, const char *rest);

/*
 * The reverse: returns a new path made of the whole components of @pattern that
 * come before its first wildcard ("/" if none does), and points @rest past them.
 */
char *pinfold_glob_split(const char *pattern, const char **rest);

/* For a pattern that matches anywhere, returns what follows the "**"; otherwise NULL. */
const char *pinfold_glob_floating(const char *pattern);

/* Whether the component at @text matches in any letter case, given its pattern's @flags. */
bool pinfold_glob_folds(const char *text, unsigned int flags);

/* Returns the length of the shortest start of @path that @pattern names, or -1. */
ssize_t pinfold_glob_match(const char *pattern, const char *path, unsigned int flags);

/*
 * Whether @path, which has no final slash, is a "lead": an ancestor of a possible match. A "**"
 * with no wildcard before it makes no leads, since every name would then be one.
 */
bool pinfold_glob_leads(const char *pattern, const char *path, unsigned int flags);

/* Whether the folder @path could contain a match, going by the components before any "**". */
bool pinfold_glob_holds(const char *pattern, const char *path);

#endif
