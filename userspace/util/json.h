/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What Jansson lacks for reading records, and for lists of strings. */
#ifndef PINFOLD_UTIL_JSON_H
#define PINFOLD_UTIL_JSON_H

#include <jansson.h>

#include "util/strv.h"

/* These give "" or 0 where @object, which may be NULL, has no such member. */
static inline const char *pinfold_json_string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static inline json_int_t pinfold_json_integer(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

/* @array may be NULL. The loop ends early at an item that isn't a string. */
#define pinfold_json_for_each_string(text, array)                                   \
	for (size_t text##_at = 0, text##_go = 1; text##_go; text##_go = 0)         \
		for (const char *text;                                              \
		     (text = json_string_value(json_array_get(array, text##_at))); text##_at++)

/* A new array, with each string as pinfold_text_json() makes it. */
json_t *pinfold_json_from_strv(const struct pinfold_strv *strv);

/*
 * A path need not be UTF-8. One that isn't travels as an array of bytes. The second returns a new
 * string, or NULL unless it has 1 to 16,383 bytes.
 */
json_t *pinfold_json_from_bytes(const char *text);
char *pinfold_json_to_bytes(const json_t *json);

/* The strings of @array as one line for a shell. The caller frees it. */
char *pinfold_json_quote_words(const json_t *array);

#endif
