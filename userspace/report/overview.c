// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/overview.h"

#include <fnmatch.h>
#include <sys/param.h>
#include <time.h>

#include "audit/log.h"
#include "audit/entry.h"
#include "diff/git_folder.h"
#include "git/repository.h"
#include "kernel/record.h"
#include "report/changes.h"
#include "report/diffs.h"
#include "report/logged_run.h"
#include "report/row.h"
#include "summary/review.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/text.h"

#define ALERTS_MAX 1000

enum tally {
	DENIED,
	WATCHED,
	HOSTS,
	PUSHES,
	PROGRAMS,
	COMMANDS,
	ACTIONS,
	TALLIES
};

struct totals {
	struct pinfold_logged_rules logged;
	struct pinfold_changes changes;
	struct pinfold_review review;
	struct pinfold_account *account; /* NULL if no versions are kept, or can be read */
	char *unread; /* why they can't be read, or NULL */
	bool named; /* as in pinfold_logged_run_read() */
	json_t *watched; /* its keys are paths */
	json_t *tallies[TALLIES];
	json_t *alerts;
	json_t *first; /* the first record */
	uint64_t began, latest; /* times */
	unsigned long long records, lost, alerts_left_out;
	bool ended;
};

static void release_totals(struct totals *totals)
{
	pinfold_changes_release(&totals->changes);
	pinfold_review_clear(&totals->review);
	pinfold_logged_rules_release(&totals->logged);
	for (int i = 0; i < TALLIES; i++)
		json_decref(totals->tallies[i]);
	pinfold_account_freep(&totals->account);
	free(totals->unread);
	json_decref(totals->watched);
	json_decref(totals->alerts);
	json_decref(totals->first);
}

/* The record is untrusted, so copy only lists of numbers. */
static json_t *copy_steps(const struct pinfold_entry *alert)
{
	json_t *steps = json_array(), *step, *seq;
	size_t i, j;

	json_array_foreach(json_object_get(alert->json, "steps"), i, step) {
		json_array_append_new(steps, json_array());
		json_array_foreach(step, j, seq)
			json_array_append_new(json_array_get(steps, i),
					      json_integer(json_integer_value(seq)));
	}
	return steps;
}

static void add_alert(struct totals *totals, const struct pinfold_entry *entry)
{
	if (json_array_size(totals->alerts) == ALERTS_MAX) {
		totals->alerts_left_out++;
		return;
	}
	json_array_append_new(totals->alerts,
			      json_pack("{sI, so, so, so, so, so}", "seq", (json_int_t)entry->seq,
					"name", pinfold_row_text(entry->target), "severity",
					pinfold_row_text(pinfold_entry_field(entry, "severity")),
					"reason", pinfold_row_text(entry->reason), "response",
					pinfold_row_text(pinfold_entry_field(entry, "response")),
					"steps", copy_steps(entry)));
}

static void count(struct totals *totals, enum tally tally, const char *kind, const char *subject,
		  const char *remark)
{
	char *shown __free = *subject == '/' ?
				     pinfold_logged_rules_shorten(&totals->logged, subject) :
				     NULL;

	pinfold_row_count(totals->tallies[tally], kind, shown ?: subject, remark);
}

static void count_refs(struct totals *totals, const struct pinfold_entry *entry)
{
	char *request __free = pinfold_entry_name_subject(entry);
	char *place = strchr(request, ' ') + 1;
	json_t *command;
	size_t i;

	*(strstr(place, "/git-receive-pack") ?: strchr(place, '\0')) = '\0';
	json_array_foreach(json_object_get(entry->json, "refs"), i, command) {
		char *subject __free = pinfold_format("%s to %s",
						      pinfold_json_string(command, "ref"), place);
		char *change __free = pinfold_format("%.10s..%.10s",
						     pinfold_json_string(command, "old"),
						     pinfold_json_string(command, "new"));

		count(totals, PUSHES, entry->verdict == PINFOLD_VERDICT_DENY ? "refused" : "sent",
		      subject, change);
	}
}

/* The commands worth reading are those that a shell was handed, and git's. */
static void count_program(struct totals *totals, const struct pinfold_entry *entry)
{
	const char *program = basename(entry->target), *previous = "", *script = NULL;
	char *command __free = NULL;

	count(totals, PROGRAMS, "", entry->target, "");
	pinfold_entry_for_each_arg(argument, entry) {
		if (!script && *argument != '-' &&
		    !fnmatch("-*([a-z])c*([a-z])", previous, FNM_EXTMATCH))
			script = argument;
		if (*previous != '-' || !strchr(previous, 'c'))
			previous = argument;
	}
	if (script && !fnmatch("?(ba|da|z|fi)sh", program, FNM_EXTMATCH))
		command = pinfold_strdup(script);
	else if (!strcmp(program, "git"))
		command = pinfold_entry_describe_command(entry);
	if (command)
		count(totals, COMMANDS, "", command, "");
}

static void add(struct totals *totals, const struct pinfold_entry *entry)
{
	const char *op = pinfold_entry_op_name(entry);
	bool done = entry->verdict != PINFOLD_VERDICT_DENY;

	totals->records++;
	totals->latest = MAX(totals->latest, entry->time);
	totals->ended = entry->op == PINFOLD_OP_END;
	pinfold_changes_add(&totals->changes, entry);
	pinfold_review_add(&totals->review, entry);
	if (pinfold_entry_is_refusal(entry)) {
		char *subject __free = pinfold_entry_name_subject(entry);
		char *rule __free = pinfold_format("%s%s", entry->rule,
						   done ? ", not enforced" : "");

		count(totals, DENIED, op, subject, rule);
	}
	if (entry->flags & PINFOLD_RECORD_WATCHED) {
		count(totals, WATCHED, op, *entry->source ? entry->source : entry->target,
		      basename(entry->exe));
		json_object_set(totals->watched, entry->source, json_true());
		json_object_set(totals->watched, entry->target, json_true());
	}

	if (entry->op == PINFOLD_OP_GAP)
		totals->lost += pinfold_json_integer(entry->json, "count");
	else if (entry->op == PINFOLD_OP_ALERT)
		add_alert(totals, entry);
	else if (done && entry->op == PINFOLD_OP_EXEC)
		count_program(totals, entry);
	else if (done && entry->op == PINFOLD_OP_CONNECT && !(entry->flags & PINFOLD_RECORD_OWN))
		count(totals, HOSTS, "", entry->target, "");
	else if (entry->op == PINFOLD_OP_REQUEST)
		count_refs(totals, entry);
	else if (pinfold_op_is(entry->op, PINFOLD_CLASS_ACTION))
		count(totals, ACTIONS, op, entry->target, entry->reason);
}

/* Nearly all of a long log is plain changes, and those need no parsing. */
static bool needs_parsing(const struct pinfold_log_glance *glance, void *data)
{
	struct totals *totals = data;
	struct pinfold_entry entry;

	if (!pinfold_op_is_change(glance->op) || pinfold_review_wants(glance, &totals->review))
		return true;
	pinfold_entry_init(&entry, glance->op);
	entry.target = glance->target;
	entry.flags = glance->folder ? PINFOLD_RECORD_DIRECTORY : 0;
	totals->records++;
	totals->latest = pinfold_entry_parse_time(glance->time);
	pinfold_changes_add(&totals->changes, &entry);
	return false;
}

static __printf(2, 3) void add_fact(json_t *facts, const char *format, ...)
{
	char *text __free = NULL;
	va_list args;

	va_start(args, format);
	text = pinfold_vformat(format, args);
	va_end(args);
	json_array_append_new(facts, pinfold_row_text(text));
}

static json_t *list_facts(const struct totals *totals)
{
	const char *workspace = pinfold_facts_get(&totals->logged.facts, PINFOLD_FACT_WORKSPACE);
	const char *mode = json_string_value(json_object_get(totals->first, "mode"));
	char *command __free = pinfold_json_quote_words(json_object_get(totals->first, "argv"));
	char *policies __free =
		pinfold_json_quote_words(json_object_get(totals->first, "policies"));
	unsigned long long seconds = totals->latest > totals->began ?
					     (totals->latest - totals->began) /
						     PINFOLD_NS_PER_SECOND :
					     0;
	time_t began = totals->began / PINFOLD_NS_PER_SECOND;
	json_t *facts = json_array();
	struct tm parts = {};
	char date[64];

	localtime_r(&began, &parts);
	strftime(date, sizeof(date), "%F %T %Z", &parts);
	if (mode && *command)
		add_fact(facts, "%s", command);
	if (mode)
		add_fact(facts, "%s%s%s%s mode; policies: %s", workspace ? "in " : "",
			 workspace ?: "", workspace ? "; " : "", mode, policies);
	add_fact(facts, "%s, for %llu:%02llu:%02llu%s; %llu records", date, seconds / 3600,
		 seconds / 60 % 60, seconds % 60, totals->ended ? "" : " so far", totals->records);
	if (totals->lost)
		add_fact(facts, "%llu more records were lost, and are missing here", totals->lost);
	if (totals->unread)
		add_fact(facts, "the changes come from the log alone: %s", totals->unread);
	if (totals->changes.untracked)
		add_fact(facts, "%zu changes are left out of 'Changed'", totals->changes.untracked);
	if (totals->review.incomplete)
		add_fact(facts, "there is too much to review: only the first %d are listed",
			 PINFOLD_REVIEW_MAX);
	if (totals->alerts_left_out)
		add_fact(facts, "%llu more alerts are only in the log", totals->alerts_left_out);
	return facts;
}

static json_t *list_items(const struct totals *totals, const struct pinfold_review_items *list)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < list->count; i++) {
		const struct pinfold_review_item *item = &list->items[i];
		char *path __free = pinfold_logged_rules_shorten(&totals->logged, item->path);
		char *destination __free = NULL, *subject __free = NULL;

		if (item->destination) {
			destination = pinfold_logged_rules_shorten(&totals->logged,
								   item->destination);
			subject = pinfold_format("%s -> %s", path, destination);
		} else if (item->ref) {
			subject = pinfold_format("%s in %s", item->ref, path);
		}
		pinfold_row_add(rows, pinfold_review_kind_name(item->kind), subject ?: path,
				item->reason);
	}
	return rows;
}

static json_t *list_git(const struct totals *totals)
{
	struct pinfold_repository repository __repository = {};
	struct pinfold_strv lines __strv = {};
	json_t *rows = json_array();

	if (totals->account)
		pinfold_repository_find(&repository, totals->account->tree.root,
					totals->account->workspace);
	if (repository.top)
		pinfold_git_folder_describe(totals->account, repository.common_dir, &lines);
	pinfold_strv_for_each(line, &lines)
		pinfold_row_add(rows, "", line, "");
	return rows;
}

static json_t *advise_on_lost(const struct totals *totals)
{
	char *command __free = NULL, *advice __free = NULL;

	if (!totals->named)
		return json_string(
			"A later run has taken this name, so `pinfold undo` can't reach this one.");
	command = pinfold_review_undo_command(&totals->review,
					      pinfold_json_string(totals->first, "label"));
	advice = pinfold_format("To bring it back: %s", command);
	return pinfold_row_text(advice);
}

static json_t *list_sections(const struct totals *totals)
{
	const struct {
		const char *title;
		json_t *rows;
	} sections[] = {
		{ PINFOLD_OVERVIEW_LOST, list_items(totals, &totals->review.lost) },
		{ PINFOLD_OVERVIEW_REVIEW, list_items(totals, &totals->review.to_review) },
		{ "Done to the label", pinfold_rows_sorted(totals->tallies[ACTIONS]) },
		{ "Denied", pinfold_rows_sorted(totals->tallies[DENIED]) },
		{ "Secrets read", pinfold_rows_sorted(totals->tallies[WATCHED]) },
		{ "Pushes", pinfold_rows_sorted(totals->tallies[PUSHES]) },
		{ "Hosts and sockets", pinfold_rows_sorted(totals->tallies[HOSTS]) },
		{ "Git", list_git(totals) },
		{ "Changed", pinfold_changes_list(&totals->changes) },
		{ "Commands", pinfold_rows_sorted(totals->tallies[COMMANDS]) },
		{ "Ran", pinfold_rows_sorted(totals->tallies[PROGRAMS]) },
	};
	json_t *list = json_array();

	for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
		json_auto_t *rows = sections[i].rows;

		if (json_array_size(rows))
			json_array_append_new(list, json_pack("{ss, sO}", "title",
							      sections[i].title, "rows", rows));
	}
	if (totals->review.lost.count)
		json_object_set_new(json_array_get(list, 0), "advice", advise_on_lost(totals));
	return list;
}

static void read_account(struct totals *totals)
{
	const struct pinfold_logged_run run = {
		.label = pinfold_json_string(totals->first, "label"),
		.workspace = pinfold_facts_get(&totals->logged.facts, PINFOLD_FACT_WORKSPACE),
		.began = totals->began,
		.latest = totals->latest,
	};
	struct pinfold_error err;

	totals->account = pinfold_logged_run_read(&run, &totals->named, &err);
	if (totals->account)
		pinfold_changes_take_account(&totals->changes, totals->account);
	else if (err.code != ENOENT)
		totals->unread = pinfold_strdup(err.text);
}

json_t *pinfold_overview_make(const char *path, bool with_diffs, pinfold_entry_visitor *visit,
			      void *data, struct pinfold_error *err)
{
	struct totals totals __cleanup(release_totals) = { .changes.logged = &totals.logged,
							   .review.facts = &totals.logged.facts,
							   .review.book = &totals.logged.book,
							   .watched = json_object(),
							   .alerts = json_array() };
	struct pinfold_log *log __log = pinfold_log_open(path, err);
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry entry;
	json_t *record;
	int more = -1;

	for (int i = 0; i < TALLIES; i++)
		totals.tallies[i] = json_object();
	while (log && (more = pinfold_log_next(log, &record, err)) > 0) {
		pinfold_entry_from_json(&entry, record, &scratch);
		if (!totals.first) {
			totals.first = json_incref(record);
			totals.began = entry.time;
			if (pinfold_logged_rules_load(&totals.logged, record, err))
				return NULL;
			if (!visit)
				pinfold_log_filter(log, needs_parsing, &totals);
		}
		add(&totals, &entry);
		if (visit)
			visit(&entry, data);
	}
	if (!more && !totals.first)
		more = pinfold_error_set(err, "%s has no records", path);
	if (more < 0)
		return NULL;
	read_account(&totals);
	pinfold_review_finish(&totals.review, totals.account);
	pinfold_entry_from_json(&entry, totals.first, &scratch);
	return json_pack("{so, so, sO, so, so*}", "label", pinfold_row_text(entry.label), "facts",
			 list_facts(&totals), "alerts", totals.alerts, "sections",
			 list_sections(&totals), "diffs",
			 with_diffs && totals.account ?
				 pinfold_diffs_make(totals.account, &totals.logged,
						    totals.watched) :
				 NULL);
}
