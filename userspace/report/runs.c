// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/runs.h"

#include <sys/param.h>
#include <time.h>

#include "audit/entry.h"
#include "audit/files.h"
#include "audit/log.h"
#include "report/logged_run.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/path.h"
#include "util/text.h"

#define COMMAND_BYTES_MAX 60

static bool tells_outcome(const struct pinfold_log_glance *glance, void *data __maybe_unused)
{
	return glance->op == PINFOLD_OP_EXIT || glance->op == PINFOLD_OP_END;
}

/* How many paths outside the git folder differ now. NULL if that isn't known any more. */
static json_t *count_changes(const struct pinfold_logged_run *run)
{
	struct pinfold_error err;
	struct pinfold_account *account __account = pinfold_logged_run_read(run, &(bool){ false },
									    &err);
	size_t count = 0;

	if (!account)
		return json_null();
	for (size_t i = 0; i < account->count; i++)
		count += account->changes[i].differs && !strstr(account->changes[i].path, "/.git/");
	return json_integer(count);
}

static void add_outcome(json_t *run, struct pinfold_log *log, struct pinfold_logged_run *logged)
{
	struct pinfold_buffer scratch __buffer = {};
	size_t denials = 0, alerts = 0;
	struct pinfold_error ignored;
	struct pinfold_entry entry;
	json_t *record;

	pinfold_log_filter(log, tells_outcome, NULL);
	while (pinfold_log_next(log, &record, &ignored) > 0) {
		pinfold_entry_from_json(&entry, record, &scratch);
		denials += pinfold_entry_is_refusal(&entry);
		alerts += entry.op == PINFOLD_OP_ALERT;
		if (entry.op == PINFOLD_OP_EXIT) {
			json_object_set(run, "status", json_object_get(record, "status"));
			json_object_set(run, "signal", json_object_get(record, "signal"));
		}
		if (entry.op == PINFOLD_OP_END)
			logged->latest = entry.time;
	}
	json_object_update_new(run,
			       json_pack("{sb sI sI so}", "ended", pinfold_log_ended(log),
					 "denials", (json_int_t)denials, "alerts",
					 (json_int_t)alerts, "changes", count_changes(logged)));
}

/* NULL for a label that was loaded, or a log that can't be read. */
static json_t *describe(const char *path)
{
	struct pinfold_error ignored;
	struct pinfold_log *log __log = pinfold_log_open(path, &ignored);
	const char *file = basename(path);
	struct pinfold_buffer scratch __buffer = {};
	json_auto_t *start = NULL;
	struct pinfold_entry entry;
	json_t *record, *run;

	if (!log || pinfold_log_next(log, &record, &ignored) <= 0 ||
	    json_object_get(record, "load"))
		return NULL;
	start = json_incref(record);
	pinfold_entry_from_json(&entry, start, &scratch);
	run = json_pack("{ss# sO sO sO}", "label", file,
			(int)(strlen(file) - strlen(PINFOLD_LOG_SUFFIX)), "time",
			json_object_get(start, "time"), "workspace",
			json_object_get(start, "workspace"), "argv",
			json_object_get(start, "argv"));
	if (run)
		add_outcome(run, log,
			    &(struct pinfold_logged_run){ entry.label,
							  pinfold_json_string(start, "workspace"),
							  entry.time, UINT64_MAX });
	return run;
}

static void add_count(struct pinfold_buffer *text, const json_t *run, const char *key)
{
	json_int_t count = pinfold_json_integer(run, key);

	if (count)
		pinfold_buffer_printf(text, ", %lld %.*s", count, (int)strlen(key) - (count == 1),
				      key);
}

static char *tell_outcome(const json_t *run)
{
	struct pinfold_buffer text = {};

	if (json_object_get(run, "signal"))
		pinfold_buffer_printf(&text, "SIG%s",
				      sigabbrev_np(pinfold_json_integer(run, "signal")) ?: "?");
	else if (json_object_get(run, "status"))
		pinfold_buffer_printf(&text, "exit %lld", pinfold_json_integer(run, "status"));
	else
		pinfold_buffer_puts(&text, json_is_true(json_object_get(run, "ended")) ?
						   "ended" :
						   "not ended");
	add_count(&text, run, "changes");
	add_count(&text, run, "denials");
	add_count(&text, run, "alerts");
	return pinfold_buffer_take(&text);
}

static void print_run(const json_t *run, int width, FILE *out)
{
	const char *workspace = pinfold_json_string(run, "workspace");
	const char *in_home = pinfold_path_within(workspace, getenv("HOME") ?: "/nonexistent");
	char *command __free = pinfold_json_quote_words(json_object_get(run, "argv"));
	char *outcome __free = tell_outcome(run), *line __free = NULL, *escaped __free = NULL;
	struct tm parts = {};
	char began[32];

	strptime(pinfold_json_string(run, "time"), "%FT%T", &parts);
	strftime(began, sizeof(began), "%F %R", localtime(&(time_t){ timegm(&parts) }));
	line = pinfold_format("%-*s  %s  %s%s  (%s)  %.*s%s", width,
			      pinfold_json_string(run, "label"), began, in_home ? "~" : "",
			      in_home ?: workspace, outcome, COMMAND_BYTES_MAX, command,
			      strlen(command) > COMMAND_BYTES_MAX ? "..." : "");
	escaped = pinfold_text_escape(line);
	fprintf(out, "%s\n", escaped);
}

int pinfold_runs_print(size_t limit, bool as_json, FILE *out, struct pinfold_error *err)
{
	json_auto_t *runs = pinfold_must(json_array());
	struct pinfold_strv logs __strv = {};
	size_t i, width = 0;
	json_t *run;

	if (pinfold_log_list(&logs, err))
		return -1;
	for (i = logs.count; i-- && json_array_size(runs) < limit;)
		json_array_insert_new(runs, 0, describe(logs.items[i]));
	if (as_json) {
		json_dumpf(runs, out, JSON_INDENT(2) | JSON_ENSURE_ASCII);
		fputc('\n', out);
		return 0;
	}
	json_array_foreach(runs, i, run)
		width = MAX(width, strlen(pinfold_json_string(run, "label")));
	json_array_foreach(runs, i, run)
		print_run(run, width, out);
	if (!json_array_size(runs))
		fputs("You have no run yet; 'pinfold run' starts one.\n", out);
	return 0;
}
