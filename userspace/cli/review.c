// SPDX-License-Identifier: GPL-2.0-or-later
#include "review/review.h"

#include <getopt.h>

#include "cli/commands.h"
#include "cli/supervisor.h"
#include "control/client.h"
#include "launch/child.h"
#include "util/lookup.h"
#include "util/path.h"

static int relay(const struct pinfold_held_record *record, const char *digest, bool accept,
		 struct pinfold_error *err)
{
	json_auto_t *status = pinfold_control_find(record->holder ?: "", err), *result = NULL;
	struct pinfold_buffer path __buffer = {};

	pinfold_buffer_add_word(&path, record->path);
	if (status)
		result = pinfold_supervisor_call(status,
						 json_pack("{ss ss sb}", "op", "review", "digest",
							   digest, "accept", accept),
						 &path, err);
	return result ? 0 : -1;
}

/* The last component may be a link that waits, so only the folder's are followed. */
static char *name_path(const char *typed)
{
	int root __close = open("/", O_PATH | O_CLOEXEC);
	char *absolute __free = pinfold_path_typed(typed, getenv("HOME"));
	char *settled __free = absolute ? pinfold_path_settle(root, "/", absolute) : NULL;
	char *parent __free = settled ? pinfold_path_parent(settled) : NULL;
	char *folder __free = parent ? pinfold_path_resolve(root, parent, NULL) : NULL;

	return folder ? pinfold_path_join(folder, basename(settled)) : NULL;
}

int pinfold_cmd_review(int argc, char **argv)
{
	static const struct option flags[] = {
		{ "accept", no_argument, NULL, PINFOLD_ACTION_ACCEPT },
		{ "reject", no_argument, NULL, PINFOLD_ACTION_REJECT },
		{ "recover", no_argument, NULL, PINFOLD_ACTION_RECOVER },
		{}
	};
	enum pinfold_review_action action = PINFOLD_ACTION_ASK;
	struct pinfold_strv paths __strv = {};
	int option;

	while ((option = getopt_long(argc, argv, "", flags, NULL)) != -1) {
		if (option == '?' || action != PINFOLD_ACTION_ASK)
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
		action = option;
	}
	if (action == PINFOLD_ACTION_RECOVER && optind < argc)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	/* This is only for the message: the store is out of every label's reach. */
	if (getenv(PINFOLD_LABEL_VARIABLE)) {
		pinfold_warn(
			"nothing inside a label can review; ask the user to, in another terminal");
		return EXIT_FAILURE;
	}
	for (; optind < argc; optind++) {
		char *path = *argv[optind] ? name_path(argv[optind]) : NULL;

		if (!path) {
			pinfold_warn("'%s' is no path from here", argv[optind]);
			return EXIT_FAILURE;
		}
		pinfold_strv_take(&paths, path);
	}
	return pinfold_review_run(action, &paths, relay);
}
