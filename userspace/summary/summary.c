// SPDX-License-Identifier: GPL-2.0-or-later
#include "summary/summary.h"

#include "audit/entry.h"
#include "summary/denials.h"
#include "summary/format.h"
#include "summary/git.h"
#include "summary/held.h"
#include "summary/private_links.h"
#include "summary/review.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"
#include "versions/account.h"

#define ALERTS_MAX 10

static char *describe_alert(const struct pinfold_entry *alert)
{
	const char *response = pinfold_entry_field(alert, "response");
	bool acted = strcmp(response, "alert");

	return pinfold_format("alert: %s [%s%s%s]", alert->reason, alert->target,
			      acted ? ", answered with " : "", acted ? response : "");
}

static void print_lost(const struct pinfold_review *review, const char *label_name,
		       const char *more)
{
	char *command __free = pinfold_review_undo_command(review, label_name);
	struct pinfold_strv lines __strv = {};

	for (size_t i = 0; i < review->lost.count; i++) {
		const struct pinfold_review_item *item = &review->lost.items[i];
		char *path __free = pinfold_format_path(review->facts, item->path);
		char *ref __free = pinfold_text_escape(item->ref ?: "");

		pinfold_strv_take(&lines, pinfold_format("%s%s%s (%s)", ref, *ref ? " in " : "",
							 path, item->reason));
	}
	pinfold_warn("the run lost work that git can't bring back:");
	pinfold_format_list(&lines, false, more);
	pinfold_warn("to bring it back: %s", command);
}

static void add_review_line(const struct pinfold_review_item *item,
			    struct pinfold_private_links *links)
{
	char *path __free = pinfold_format_path(links->facts, item->path);
	char *destination __free = NULL;
	char *line;

	if (item->kind == PINFOLD_REVIEW_LINK) {
		/* Such a link has its line already. */
		if (pinfold_path_is_private(links->facts, item->destination))
			return;
		destination = pinfold_format_path(links->facts, item->destination);
		line = pinfold_format("%s -> %s (%s)", path, destination, item->reason);
	} else if (item->kind == PINFOLD_REVIEW_HIDDEN) {
		line = pinfold_format("%s (%s)", path, item->reason);
	} else {
		line = pinfold_format("%s%s", path,
				      item->kind == PINFOLD_REVIEW_DELETED ? " (removed)" : "");
	}
	pinfold_strv_take(&links->lines, line);
}

/* Prints one list: the lines of @links, and then the rest of what there is to review. */
static void print_review(const struct pinfold_review *review, struct pinfold_private_links *links,
			 const char *more)
{
	for (size_t i = 0; i < review->to_review.count; i++)
		add_review_line(&review->to_review.items[i], links);
	if (links->lines.count || review->incomplete) {
		pinfold_warn("review these before you run anything:");
		pinfold_format_list(&links->lines, review->incomplete, more);
	}
}

static void print_changes(const struct pinfold_summary_input *input, struct pinfold_review *review,
			  struct pinfold_private_links *links)
{
	char *more __free = pinfold_format("and more: pinfold report %s", input->label_name);
	const struct pinfold_account_options options = {};
	struct pinfold_account *account __account = NULL;
	struct pinfold_error err;

	if (input->versions && !input->discards) {
		account = pinfold_account_read(input->versions, &options, &err);
		if (!account)
			pinfold_warn("can't tell whether the run lost any work: %s", err.text);
	}
	pinfold_review_finish(review, account);
	print_review(review, links, more);
	if (review->lost.count)
		print_lost(review, input->label_name, more);
}

bool pinfold_summary_print(const struct pinfold_summary_input *input,
			   struct pinfold_extract *extract, const struct pinfold_git_findings *git,
			   const struct pinfold_held_findings *held)
{
	struct pinfold_denials denials __cleanup(pinfold_denials_clear) = { .input = input };
	struct pinfold_review review __cleanup(pinfold_review_clear) = {
		.facts = input->facts,
		.book = input->book,
		.discards = input->discards,
	};
	struct pinfold_private_links links __cleanup(pinfold_private_links_clear) = {};
	struct pinfold_strv alerts __strv = {};
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_error err;
	bool has_gap = false;
	json_int_t lost = 0;
	json_t *record;
	int more;

	pinfold_private_links_init(&links, input);
	while ((more = pinfold_extract_next(extract, &record, &err)) > 0) {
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
	if (!input->discards) {
		pinfold_summary_print_git(git, input->facts);
		pinfold_summary_print_held(held, input->facts);
	}
	print_changes(input, &review, &links);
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
	return denials.total || alerts.count || links.lines.count || review.lost.count ||
	       held->waiting.count || held->committed.count;
}
