/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A list of strings that owns them. A zeroed one is empty. */
#ifndef PINFOLD_UTIL_STRV_H
#define PINFOLD_UTIL_STRV_H

#include <stdbool.h>

#include "util/cleanup.h"

struct pinfold_strv {
	char **items; /* ends in NULL, as execve() wants, once anything was added */
	size_t count;
};

#define pinfold_strv_for_each(item, strv) \
	for (char **item##_at = (strv)->items, *item; item##_at && (item = *item##_at); item##_at++)

void pinfold_strv_add(struct pinfold_strv *strv, const char *text);
void pinfold_strv_add_all(struct pinfold_strv *strv, const struct pinfold_strv *more);
/* Takes over @text, which came from malloc(). */
void pinfold_strv_take(struct pinfold_strv *strv, char *text);
/* Returns whether @text was new. */
bool pinfold_strv_add_unique(struct pinfold_strv *strv, const char *text);
bool pinfold_strv_contains(const struct pinfold_strv *strv, const char *text);
/* In a list of "NAME=VALUE", the value of @name, or NULL. */
const char *pinfold_strv_value(const struct pinfold_strv *strv, const char *name);
/* Whether one of @patterns matches @text, by fnmatch(3) with @flags. */
bool pinfold_strv_matches(const struct pinfold_strv *patterns, const char *text, int flags);
void pinfold_strv_sort(struct pinfold_strv *strv);
char *pinfold_strv_join(const struct pinfold_strv *strv, const char *separator);
void pinfold_strv_clear(struct pinfold_strv *strv);

#define __strv __cleanup(pinfold_strv_clear)

#endif
