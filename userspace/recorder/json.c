// SPDX-License-Identifier: GPL-2.0-or-later
#include "recorder/json.h"

#include <stdbool.h>
#include <uapi/pinfold.h>

/* Jansson needs some hundred bytes for each value, however short its text. */
#define VALUES_MAX (16 * PINFOLD_OBJECTS_MAX)

/* An upper bound, found before anything is allocated. */
static size_t count_values(const char *text)
{
	bool quoted = false;
	size_t count = 0;

	for (; *text; text++) {
		if (*text == '\\' && text[1])
			text++;
		else if (*text == '"')
			quoted = !quoted;
		else if (!quoted && (*text == ',' || *text == '[' || *text == '{'))
			count++;
	}
	return count;
}

json_t *pinfold_json_load_bounded(const char *text)
{
	return count_values(text) > VALUES_MAX ? NULL :
						 json_loads(text, JSON_REJECT_DUPLICATES, NULL);
}
