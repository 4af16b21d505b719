// SPDX-License-Identifier: GPL-2.0-only
#include "summary/summary.h"

#include "audit/log.h"
#include "audit/entry.h"
#include "summary/denials.h"
#include "summary/format.h"
#include "summary/git.h"
#include "summary/private_links.h"
#include "summary/review.h"
#include "util/alloc.h"
#include "util/json.h"

#define ALERTS_MAX 10

static char *describe_alert(const struct pinfold_entry *alert)
{
	const char *response = pinfold_entry_field(alert, "response");
	bool acted = strcmp(response, "alert");

	return pinfold_format("alert: %s [%s%s%s]", alert->reason, alert->target,
			      acted ? ", answered with " : "", acted ? response : "");
}

struct review_lines {
	const struct pinfold_facts *facts;
	bool enforces;
	struct pinfold_strv lines;
};

/* Removes a link into the private folders. Returns a new line that says what became of @link. */
static char *settle_link(const struct review_lines *list, const struct pinfold_review_item *link)
{
	struct pinfold_error err;

	if (!list->enforces || !pinfold_private_link_leads_in(list->facts, link->destination))
		return pinfold_strdup(link->reason);
	if (pinfold_private_link_remove(link->path, &err))
		return pinfold_format("%s; %s", link->reason, err.text);
	return pinfold_format("removed: %s", link->reason);
}

static void add_review_line(const struct pinfold_review_item *item, void *data)
{
	struct review_lines *list = data;
	char *path __free = pinfold_format_path(list->facts, item->path);
	char *destination __free = NULL, *fate __free = NULL;
	char *line;

	if (item->kind == PINFOLD_REVIEW_LINK) {
		destination = pinfold_format_path(list->facts, item->destination);
		fate = settle_link(list, item);
		line = pinfold_format("%s -> %s (%s)", path, destination, fate);
	} else {
		line = pinfold_format("%s%s", path,
				      item->kind == PINFOLD_REVIEW_DELETED ? " (removed)" : "");
	}
	pinfold_strv_take(&list->lines, line);
}

static void print_review(const struct pinfold_review *review,
			 const struct pinfold_summary_input *input)
{
	char *more __free = pinfold_format("and more: pinfold report %s", input->label_name);
	struct review_lines list = { .facts = review->facts,
				     .enforces = input->mode != PINFOLD_MODE_MONITOR };

	pinfold_review_for_each(review, add_review_line, &list);
	if (list.lines.count || review->incomplete) {
		pinfold_warn("review these before you run anything:");
		pinfold_format_list(&list.lines, review->incomplete, more);
	}
	pinfold_strv_clear(&list.lines);
}

void pinfold_summary_print(const struct pinfold_summary_input *input,
			   const struct pinfold_git_findings *git)
{
	struct pinfold_denials denials __cleanup(pinfold_denials_clear) = { .input = input };
	struct pinfold_review review __cleanup(pinfold_review_clear) = { .facts = input->facts,
									 .book = input->book };
	struct pinfold_strv alerts __strv = {};
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_error err;
	struct pinfold_log *log __log = pinfold_log_open_label(input->label_name, &err);
	json_int_t lost = 0;
	json_t *record;
	int more = -1;

	if (log)
		pinfold_log_filter(log, pinfold_review_wants, &review);
	while (log && (more = pinfold_log_next(log, &record, &err)) > 0) {
		struct pinfold_entry entry;

		pinfold_entry_from_json(&entry, record, &scratch);
		if (entry.op == PINFOLD_OP_GAP)
			lost += pinfold_json_integer(record, "count");
		if (entry.op == PINFOLD_OP_ALERT && alerts.count < ALERTS_MAX)
			pinfold_strv_take(&alerts, describe_alert(&entry));
		pinfold_denials_add(&denials, &entry);
		pinfold_review_add(&review, &entry);
	}

	pinfold_denials_print(&denials);
	pinfold_summary_print_git(git, input->facts);
	print_review(&review, input);
	pinfold_strv_for_each(alert, &alerts)
		pinfold_warn("%s", alert);
	if (alerts.count)
		pinfold_warn("to see what led to that: pinfold report %s", input->label_name);
	if (lost)
		pinfold_warn("%" JSON_INTEGER_FORMAT
			     " records are missing from the log, and so from this summary",
			     lost);
	if (more < 0)
		pinfold_warn("can't sum up the run: %s", err.text);
}
