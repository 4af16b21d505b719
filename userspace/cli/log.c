// SPDX-License-Identifier: GPL-2.0-or-later
#include <getopt.h>
#include <sys/utsname.h>

#include "audit/log.h"
#include "audit/entry.h"
#include "cli/commands.h"
#include "cli/find_log.h"
#include "detect/replay.h"
#include "report/ocsf.h"
#include "survey/logged_rules.h"
#include "survey/survey.h"

#define FOLLOW_US 100000

struct view {
	bool follow;
	bool denied;
	bool json;
	bool ocsf;
	struct pinfold_replay *replay; /* its alerts are shown in place of the records */
	struct utsname machine;
};

static void print_record(json_t *record, const char *stored, void *data)
{
	struct pinfold_buffer scratch __buffer = {};
	const struct view *view = data;
	struct pinfold_entry entry;
	char *line __free = NULL;

	pinfold_entry_from_json(&entry, record, &scratch);
	if (view->denied && entry.verdict == PINFOLD_VERDICT_ALLOW && entry.op != PINFOLD_OP_GAP &&
	    entry.op != PINFOLD_OP_ALERT)
		return;
	if (view->ocsf) {
		json_auto_t *event = pinfold_ocsf_event(&entry, view->machine.nodename);

		line = json_dumps(event, JSON_COMPACT);
	} else if (!view->json) {
		line = pinfold_entry_describe(&entry);
	}
	puts(line ?: stored);
}

static int print_log(struct view *view, const char *path, struct pinfold_error *err)
{
	struct pinfold_log *log __log = pinfold_log_open(path, err);
	json_t *record;

	if (!log)
		return -1;
	if (view->denied && !view->replay)
		pinfold_log_denied_only(log);
	for (;;) {
		int result = pinfold_log_next(log, &record, err);

		if (result > 0 && view->replay)
			result = pinfold_replay_feed(view->replay, record, err) ?: result;
		else if (result > 0)
			print_record(record, pinfold_log_line(log), view);
		if (result < 0)
			return -1;
		if (result)
			continue;
		if (!view->follow || pinfold_log_ended(log) || fflush(stdout))
			return 0;
		usleep(FOLLOW_US);
	}
}

static int replay_log(struct view *view, const char *name, struct pinfold_error *err)
{
	char *user_dir __free = pinfold_caller_user_dir(err);
	struct pinfold_replay replay __replay = { user_dir, print_record, view, NULL };
	char *path __free = NULL;

	if (!user_dir)
		return -1;
	view->replay = &replay;
	if (!access(name, F_OK))
		return print_log(view, name, err);
	path = pinfold_cmd_find_log(name, err);
	return path ? print_log(view, path, err) : -1;
}

int pinfold_cmd_log(int argc, char **argv)
{
	static const struct option options[] = {
		{ "follow", no_argument, NULL, 'f' },	    { "denied", no_argument, NULL, 'd' },
		{ "json", no_argument, NULL, 'j' },	    { "ocsf", no_argument, NULL, 'o' },
		{ "replay", required_argument, NULL, 'r' }, {}
	};
	const char *replayed = NULL;
	char *path __free = NULL;
	struct pinfold_error err;
	struct view view = {};
	int option;

	while ((option = getopt_long(argc, argv, "f", options, NULL)) != -1) {
		switch (option) {
		case 'f':
			view.follow = true;
			break;
		case 'd':
			view.denied = true;
			break;
		case 'j':
			view.json = true;
			break;
		case 'o':
			view.ocsf = true;
			break;
		case 'r':
			replayed = optarg;
			break;
		default:
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
		}
	}
	if (argc - optind > !replayed || (view.json && view.ocsf))
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	uname(&view.machine);
	if (replayed)
		return replay_log(&view, replayed, &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
	path = pinfold_cmd_find_log(argv[optind], &err);
	return !path || print_log(&view, path, &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
}
