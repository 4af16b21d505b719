// SPDX-License-Identifier: GPL-2.0-or-later
/* The report as text. */
#include <sys/param.h>

#include "audit/log.h"
#include "report/report.h"
#include "report/row.h"
#include "report/overview.h"
#include "util/alloc.h"
#include "util/json.h"

#define ROWS_SHOWN 20
#define SUBJECT_WIDTH_MAX 48

static const char *text_at(const json_t *list, size_t index)
{
	return json_string_value(json_array_get(list, index));
}

/* A step is shown by its first record and its last. */
static json_int_t end_of(const json_t *step, bool last)
{
	return json_integer_value(json_array_get(step, last ? json_array_size(step) - 1 : 0));
}

/*
 * Reads the log again, and describes each record that an alert cites. The keys of the result are
 * the raw bytes of each seq.
 */
static json_t *find_cited(const char *path, const json_t *alerts)
{
	struct pinfold_buffer scratch __buffer = {};
	json_t *cited = json_object(), *alert, *step, *record;
	struct pinfold_log *log __log = NULL;
	struct pinfold_error ignored;
	json_int_t seq, last = 0;
	size_t i, j;

	json_array_foreach(alerts, i, alert) {
		json_array_foreach(json_object_get(alert, "steps"), j, step) {
			for (int end = 0; end <= 1; end++) {
				seq = end_of(step, end);
				last = MAX(last, seq);
				json_object_setn_new_nocheck(cited, (char *)&seq, sizeof(seq),
							     json_string("(no longer in the log)"));
			}
		}
	}
	log = last ? pinfold_log_open(path, &ignored) : NULL;
	for (seq = 0; log && seq < last && pinfold_log_next(log, &record, &ignored) > 0;) {
		struct pinfold_entry entry;
		char *line __free = NULL;

		seq = pinfold_json_integer(record, "seq");
		if (!json_object_getn(cited, (char *)&seq, sizeof(seq)))
			continue;
		pinfold_entry_from_json(&entry, record, &scratch);
		line = pinfold_entry_describe(&entry);
		json_object_setn_new_nocheck(cited, (char *)&seq, sizeof(seq), json_string(line));
	}
	return cited;
}

static const char *line_of(const json_t *cited, json_int_t seq)
{
	return json_string_value(json_object_getn(cited, (char *)&seq, sizeof(seq)));
}

static void print_alerts(const char *path, const json_t *alerts, FILE *out)
{
	json_auto_t *cited = find_cited(path, alerts);
	json_t *alert, *step;
	size_t i, j;

	json_array_foreach(alerts, i, alert) {
		fprintf(out, "%s  %s (%s): %s\n", i ? "" : "\nAlerts\n",
			pinfold_json_string(alert, "name"), pinfold_json_string(alert, "severity"),
			pinfold_json_string(alert, "reason"));
		json_array_foreach(json_object_get(alert, "steps"), j, step) {
			fprintf(out, "    %zu. %s\n", j + 1, line_of(cited, end_of(step, false)));
			if (json_array_size(step) > 1)
				fprintf(out, "    to %s\n", line_of(cited, end_of(step, true)));
		}
	}
}

static void print_row(const json_t *row, int kind_width, int subject_width, FILE *out)
{
	json_int_t times = json_integer_value(json_array_get(row, PINFOLD_ROW_TIMES));
	const char *remark = text_at(row, PINFOLD_ROW_REMARK);

	if (times)
		fprintf(out, "%6" JSON_INTEGER_FORMAT, times);
	if (kind_width)
		fprintf(out, "  %-*s", kind_width, text_at(row, PINFOLD_ROW_KIND));
	fprintf(out, "  %-*s%s%s\n", *remark ? subject_width : 0, text_at(row, PINFOLD_ROW_SUBJECT),
		*remark ? "  " : "", remark);
}

static void print_section(const json_t *section, FILE *out)
{
	const json_t *rows = json_object_get(section, "rows");
	const char *title = pinfold_json_string(section, "title");
	size_t count = json_array_size(rows), kind_width = 0, subject_width = 0;
	bool whole = !strcmp(title, PINFOLD_OVERVIEW_LOST) ||
		     !strcmp(title, PINFOLD_OVERVIEW_REVIEW);
	size_t shown = whole ? count : MIN(count, ROWS_SHOWN);

	for (size_t i = 0; i < shown; i++) {
		const json_t *row = json_array_get(rows, i);

		kind_width = MAX(kind_width, strlen(text_at(row, PINFOLD_ROW_KIND)));
		subject_width = MAX(subject_width, strlen(text_at(row, PINFOLD_ROW_SUBJECT)));
	}
	fprintf(out, "\n%s\n", title);
	for (size_t i = 0; i < shown; i++)
		print_row(json_array_get(rows, i), kind_width,
			  MIN(subject_width, SUBJECT_WIDTH_MAX), out);
	if (shown < count)
		fprintf(out, "  and %zu more, which --html shows\n", count - shown);
	if (json_object_get(section, "advice"))
		fprintf(out, "  %s\n", pinfold_json_string(section, "advice"));
}

int pinfold_report_text(const char *path, FILE *out, struct pinfold_error *err)
{
	json_auto_t *overview = pinfold_overview_make(path, false, NULL, NULL, err);
	json_t *item;
	size_t i;

	if (!overview)
		return -1;
	fprintf(out, "%s\n", pinfold_json_string(overview, "label"));
	json_array_foreach(json_object_get(overview, "facts"), i, item)
		fprintf(out, "  %s\n", json_string_value(item));
	print_alerts(path, json_object_get(overview, "alerts"), out);
	json_array_foreach(json_object_get(overview, "sections"), i, item)
		print_section(item, out);
	return 0;
}
