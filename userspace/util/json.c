// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/json.h"

#include <limits.h>

#include "util/alloc.h"
#include "util/text.h"

json_t *pinfold_json_from_strv(const struct pinfold_strv *strv)
{
	json_t *array = pinfold_must(json_array());

	pinfold_strv_for_each(text, strv)
		json_array_append_new(array, pinfold_text_json(text));
	return array;
}

char *pinfold_json_quote_words(const json_t *array)
{
	struct pinfold_strv words __strv = {};
	json_t *word;
	size_t i;

	json_array_foreach(array, i, word)
		pinfold_strv_take(&words, pinfold_text_quote(json_string_value(word) ?: ""));
	return pinfold_strv_join(&words, " ");
}

json_t *pinfold_json_from_bytes(const char *text)
{
	json_t *json = json_string(text);

	if (json)
		return json;
	json = pinfold_must(json_array());
	for (; *text; text++)
		json_array_append_new(json, json_integer((unsigned char)*text));
	return json;
}

char *pinfold_json_to_bytes(const json_t *json)
{
	struct pinfold_buffer text __buffer = {};

	if (json_is_string(json))
		pinfold_buffer_puts(&text, json_string_value(json));
	for (size_t i = 0; i < json_array_size(json); i++) {
		char byte = json_integer_value(json_array_get(json, i));

		if (!byte)
			return NULL;
		pinfold_buffer_add(&text, &byte, 1);
	}
	return text.length && text.length < 4 * PATH_MAX ? pinfold_buffer_take(&text) : NULL;
}
