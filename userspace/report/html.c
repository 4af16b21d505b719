// SPDX-License-Identifier: GPL-2.0-or-later
/* The report as one page. The log's text goes into it only as JSON, for page.js to show. */
#include "audit/entry.h"
#include "report/page.h"
#include "report/report.h"
#include "report/row.h"
#include "report/overview.h"
#include "util/alloc.h"
#include "util/text.h"

/*
 * About the most rows that a browser can scroll through. Routine records have a lower limit,
 * which leaves room for denials and alerts.
 */
#define RECORDS_MAX 600000
#define ROUTINE_MAX 500000

struct page {
	FILE *out;
	struct pinfold_buffer row;
	size_t records;
	size_t left_out;
};

/* Escapes each "<", so that the JSON can't end its script element or open a comment. */
static void put_json(const char *json, FILE *out)
{
	for (;;) {
		size_t length = strcspn(json, "<");

		fwrite(json, 1, length, out);
		if (!json[length])
			return;
		fputs("\\u003c", out);
		json += length + 1;
	}
}

static void add_text(struct pinfold_buffer *row, const char *text)
{
	char *escaped __free = pinfold_text_escape(text);

	pinfold_buffer_puts(row, ",");
	pinfold_text_add_json(row, escaped);
}

/* The order of the columns must match page.js. */
static void put_record(const struct pinfold_entry *entry, void *data)
{
	bool watched = entry->flags & PINFOLD_RECORD_WATCHED;
	bool routine = !watched && !pinfold_entry_is_refusal(entry) &&
		       entry->op != PINFOLD_OP_ALERT;
	struct page *page = data;
	char *subject __free = NULL;

	if (page->records >= (routine ? ROUTINE_MAX : RECORDS_MAX)) {
		page->left_out++;
		return;
	}
	subject = pinfold_entry_describe_subject(entry);
	page->row.length = 0;
	pinfold_buffer_printf(&page->row, "%s[%llu,%llu,%u,%u,%d,%d,%d",
			      page->records++ ? ",\n" : "", (unsigned long long)entry->seq,
			      (unsigned long long)entry->time / 1000000, entry->pid, entry->ppid,
			      entry->verdict, !!(entry->flags & PINFOLD_RECORD_QUIET), watched);
	add_text(&page->row, pinfold_entry_op_name(entry));
	add_text(&page->row, basename(entry->exe));
	add_text(&page->row, subject);
	add_text(&page->row, entry->rule);
	add_text(&page->row, entry->reason);
	if (entry->op == PINFOLD_OP_EXEC && entry->argv_size) {
		char *command __free = pinfold_entry_describe_command(entry);

		add_text(&page->row, command);
	}
	pinfold_buffer_puts(&page->row, "]");
	put_json(pinfold_buffer_text(&page->row), page->out);
}

int pinfold_report_html(const char *path, FILE *out, struct pinfold_error *err)
{
	struct page page = { .out = out };
	json_auto_t *overview = NULL;
	char *text __free = NULL;

	fprintf(out, "%s<style>\n%s</style>\n", pinfold_page_html, pinfold_page_css);
	fputs("<script type=\"application/json\" id=\"records\">[", out);
	overview = pinfold_overview_make(path, true, put_record, &page, err);
	pinfold_buffer_clear(&page.row);
	if (!overview)
		return -1;
	if (page.left_out)
		json_array_append_new(json_object_get(overview, "facts"),
				      json_sprintf("%zu records are too many for the list below",
						   page.left_out));
	text = pinfold_must(json_dumps(overview, JSON_COMPACT));
	fputs("]</script>\n<script type=\"application/json\" id=\"summary\">", out);
	put_json(text, out);
	fprintf(out, "</script>\n<script>\n%s</script>\n", pinfold_page_js);
	return 0;
}
