/* SPDX-License-Identifier: GPL-2.0-only */
/* Rows of a summary. */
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

/* A string that is safe to show as it is. */
json_t *pinfold_row_text(const char *text);

void pinfold_row_add(json_t *rows, const char *kind, const char *subject, const char *remark);

/* Counts one more of a row in @tally, an object. Once that is full, new rows count as one. */
void pinfold_row_count(json_t *tally, const char *kind, const char *subject, const char *remark);
/* The rows of @tally, the most frequent first. */
json_t *pinfold_rows_sorted(json_t *tally);

#endif
