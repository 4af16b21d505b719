// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/row.h"

#include "util/alloc.h"
#include "util/text.h"

json_t *pinfold_row_text(const char *text)
{
	char *escaped __free = pinfold_text_escape(text);

	return pinfold_must(json_string_nocheck(escaped));
}

static json_t *new_row(const char *kind, const char *subject, const char *remark)
{
	return json_pack("[o o o i]", pinfold_row_text(kind), pinfold_row_text(subject),
			 pinfold_row_text(remark), 0);
}

static json_t *times_of(const json_t *row)
{
	return json_array_get(row, PINFOLD_ROW_TIMES);
}

void pinfold_row_add(json_t *rows, const char *kind, const char *subject, const char *remark)
{
	json_array_append_new(rows, new_row(kind, subject, remark));
}

void pinfold_row_count(json_t *tally, const char *kind, const char *subject, const char *remark)
{
	char *key __free = pinfold_format("%s %zu %s%s", kind, strlen(subject), subject, remark);
	json_t *row = json_object_get(tally, key);

	if (!row && json_object_size(tally) < PINFOLD_ROWS_MAX)
		json_object_set_new_nocheck(tally, key, row = new_row(kind, subject, remark));
	row = row ?: json_object_get(tally, "");
	if (!row)
		json_object_set_new(tally, "",
				    row = new_row("", "others", "too many to tell apart"));
	json_integer_set(times_of(row), json_integer_value(times_of(row)) + 1);
}

static int by_times(const void *a, const void *b)
{
	const json_t *left = *(json_t *const *)a, *right = *(json_t *const *)b;
	json_int_t lead = json_integer_value(times_of(right)) - json_integer_value(times_of(left));

	if (lead)
		return lead > 0 ? 1 : -1;
	return strcmp(json_string_value(json_array_get(left, PINFOLD_ROW_SUBJECT)),
		      json_string_value(json_array_get(right, PINFOLD_ROW_SUBJECT)));
}

json_t *pinfold_rows_sorted(json_t *tally)
{
	json_t **sorted __free = pinfold_alloc(json_object_size(tally) + 1, sizeof(*sorted));
	json_t *rows = json_array(), *row;
	size_t count = 0;
	const char *key;

	json_object_foreach(tally, key, row)
		sorted[count++] = row;
	qsort(sorted, count, sizeof(*sorted), by_times);
	for (size_t i = 0; i < count; i++)
		json_array_append(rows, sorted[i]);
	return rows;
}
