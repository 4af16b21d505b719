// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/strv.h"

#include <fnmatch.h>
#include <string.h>

#include "util/alloc.h"
#include "util/buffer.h"

void pinfold_strv_take(struct pinfold_strv *strv, char *text)
{
	if (!strv->items)
		strv->items = pinfold_alloc(1, sizeof(*strv->items));
	strv->items[strv->count++] = text;
	strv->items = pinfold_grow(strv->items, strv->count, sizeof(*strv->items));
}

void pinfold_strv_add(struct pinfold_strv *strv, const char *text)
{
	pinfold_strv_take(strv, pinfold_strdup(text));
}

void pinfold_strv_add_all(struct pinfold_strv *strv, const struct pinfold_strv *more)
{
	pinfold_strv_for_each(text, more)
		pinfold_strv_add(strv, text);
}

const char *pinfold_strv_value(const struct pinfold_strv *strv, const char *name)
{
	size_t length = strlen(name);

	pinfold_strv_for_each(entry, strv)
		if (!strncmp(entry, name, length) && entry[length] == '=')
			return entry + length + 1;
	return NULL;
}

bool pinfold_strv_matches(const struct pinfold_strv *patterns, const char *text, int flags)
{
	pinfold_strv_for_each(pattern, patterns)
		if (!fnmatch(pattern, text, flags))
			return true;
	return false;
}

bool pinfold_strv_contains(const struct pinfold_strv *strv, const char *text)
{
	for (size_t i = 0; i < strv->count; i++)
		if (!strcmp(strv->items[i], text))
			return true;
	return false;
}

bool pinfold_strv_add_unique(struct pinfold_strv *strv, const char *text)
{
	if (pinfold_strv_contains(strv, text))
		return false;
	pinfold_strv_add(strv, text);
	return true;
}

static int compare(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

void pinfold_strv_sort(struct pinfold_strv *strv)
{
	if (strv->count)
		qsort(strv->items, strv->count, sizeof(*strv->items), compare);
}

char *pinfold_strv_join(const struct pinfold_strv *strv, const char *separator)
{
	struct pinfold_buffer out = {};

	for (size_t i = 0; i < strv->count; i++)
		pinfold_buffer_printf(&out, "%s%s", i ? separator : "", strv->items[i]);
	return pinfold_buffer_take(&out);
}

void pinfold_strv_clear(struct pinfold_strv *strv)
{
	for (size_t i = 0; i < strv->count; i++)
		free(strv->items[i]);
	free(strv->items);
	*strv = (struct pinfold_strv){};
}
