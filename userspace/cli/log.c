// SPDX-License-Identifier: GPL-2.0-only
#include <getopt.h>

#include "audit/entry.h"
#include "audit/files.h"
#include "audit/log.h"
#include "cli/commands.h"
#include "control/client.h"
#include "util/alloc.h"
#include "util/paths.h"

#define FOLLOW_US 100000

struct view {
	bool follow;
	bool denied;
	bool json;
};

static void print_record(const struct view *view, struct pinfold_log *log, json_t *record)
{
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry entry;
	char *line __free = NULL;

	pinfold_entry_from_json(&entry, record, &scratch);
	if (view->denied && entry.verdict == PINFOLD_VERDICT_ALLOW && strcmp(entry.op, "gap"))
		return;
	if (!view->json)
		line = pinfold_entry_describe(&entry);
	puts(line ?: pinfold_log_line(log));
}

static int print_log(const struct view *view, const char *path, struct pinfold_error *err)
{
	struct pinfold_log *log __log = pinfold_log_open(path, err);
	json_t *record;

	if (!log)
		return -1;
	if (view->denied)
		pinfold_log_denied_only(log);
	for (;;) {
		int result = pinfold_log_next(log, &record, err);

		if (result < 0)
			return -1;
		if (result)
			print_record(view, log, record);
		else if (view->follow && !pinfold_log_ended(log) && !fflush(stdout))
			usleep(FOLLOW_US);
		else
			return 0;
	}
}

/* So that what has just happened is there. An ended label, or no daemon, has nothing to add. */
static void catch_up(const char *path)
{
	const char *name = path + strlen(PINFOLD_LOG_DIR "/");
	char *label __free = pinfold_strndup(name, strlen(name) - strlen(PINFOLD_LOG_SUFFIX));
	struct pinfold_error ignored;

	pinfold_control_act(PINFOLD_REQUEST_SYNC, label, &ignored);
}

int pinfold_cmd_log(int argc, char **argv)
{
	static const struct option options[] = { { "follow", no_argument, NULL, 'f' },
						 { "denied", no_argument, NULL, 'd' },
						 { "json", no_argument, NULL, 'j' },
						 {} };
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
		default:
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
		}
	}
	if (argc - optind > 1)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	path = pinfold_log_find(argv[optind], &err);
	if (!path)
		return pinfold_error_print(&err);
	catch_up(path);
	return print_log(&view, path, &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
}
