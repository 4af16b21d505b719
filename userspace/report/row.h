/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rows of the overview. */
#ifndef PINFOLD_REPORT_ROW_H
#define PINFOLD_REPORT_ROW_H

#include <jansson.h>

#define PINFOLD_ROWS_MAX 10000 /* in one section */

enum {
	PINFOLD_ROW_KIND,
	PINFOLD_ROW_SUBJECT,
	PINFOLD_ROW_REMARK,
	PINFOLD_ROW_TIMES
};

/* Returns @text as a JSON string, escaped for display. */
json_t *pinfold_row_text(const char *text);

void pinfold_row_add(json_t *rows, const char *kind, const char *subject, const char *remark);

/*
 * Adds 1 to the count of a row in @tally, a JSON object. Once it has PINFOLD_ROWS_MAX rows, any
 * new row is counted under "others".
 */
void pinfold_row_count(json_t *tally, const char *kind, const char *subject, const char *remark);
/* The rows of @tally, the most frequent first. */
json_t *pinfold_rows_sorted(json_t *tally);

#endif
