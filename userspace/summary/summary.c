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

static void add_review_line(const struct pinfold_review_item *item, void *data)
{
	struct pinfold_private_links *links = data;
	char *path __free = pinfold_format_path(links->facts, item->path);
	char *destination __free = NULL;
	char *line;

	if (item->kind == PINFOLD_REVIEW_LINK) {
		/* Such a link has its line already. */
		if (pinfold_path_is_private(links->facts, item->destination))
			return;
		destination = pinfold_format_path(links->facts, item->destination);
		line = pinfold_format("%s -> %s (%s)", path, destination, item->reason);
	} else {
		line = pinfold_format("%s%s", path,
				      item->kind == PINFOLD_REVIEW_DELETED ? " (removed)" : "");
	}
	pinfold_strv_take(&links->lines, line);
}

/* Prints one list: the lines of @links, and then the rest of what there is to review. */
static void print_review(const struct pinfold_review *review, struct pinfold_private_links *links,
			 const char *label_name)
{
	char *more __free = pinfold_format("and more: pinfold report %s", label_name);

	pinfold_review_for_each(review, add_review_line, links);
	if (links->lines.count || review->incomplete) {
		pinfold_warn("review these before you run anything:");
		pinfold_format_list(&links->lines, review->incomplete, more);
	}
}

void pinfold_summary_print(const struct pinfold_summary_input *input,
			   const struct pinfold_git_findings *git)
{
	struct pinfold_denials denials __cleanup(pinfold_denials_clear) = { .input = input };
	struct pinfold_review review __cleanup(pinfold_review_clear) = { .facts = input->facts,
									 .book = input->book };
	struct pinfold_private_links links __cleanup(pinfold_private_links_clear) = {};
	struct pinfold_strv alerts __strv = {};
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_error err;
	struct pinfold_log *log __log = pinfold_log_open_label(input->label_name, &err);
	bool has_gap = false;
	json_int_t lost = 0;
	json_t *record;
	int more = -1;

	pinfold_private_links_init(&links, input);
	if (log)
		pinfold_log_filter(log, pinfold_review_wants, &review);
	while (log && (more = pinfold_log_next(log, &record, &err)) > 0) {
		struct pinfold_entry entry;

		pinfold_entry_from_json(&entry, record, &scratch);
		if (entry.op == PINFOLD_OP_GAP) {
			has_gap = true;
			lost += pinfold_json_integer(record, "count");
		}
		if (entry.op == PINFOLD_OP_ALERT && alerts.count < ALERTS_MAX)
			pinfold_strv_take(&alerts, describe_alert(&entry));
		pinfold_denials_add(&denials, &entry);
		pinfold_review_add(&review, &entry);
		pinfold_private_links_add(&links, &entry);
	}
	pinfold_private_links_finish(&links, has_gap || more < 0);
	if (input->keeper)
		pinfold_keeper_finish(input->keeper);

	pinfold_denials_print(&denials);
	if (!input->discards)
		pinfold_summary_print_git(git, input->facts);
	print_review(&review, &links, input->label_name);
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
