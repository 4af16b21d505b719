// SPDX-License-Identifier: GPL-2.0-or-later
#include <getopt.h>

#include "cli/commands.h"
#include "cli/load.h"
#include "cli/supervisor.h"
#include "control/client.h"

static int reload(const char *name, bool reset, struct pinfold_error *err)
{
	json_auto_t *status = pinfold_control_find(name, err);
	json_auto_t *result = NULL;

	if (!status)
		return -1;
	if (!json_object_get(status, "pid"))
		return pinfold_load_again(name, status, err);
	result = pinfold_supervisor_call(status,
					 json_pack("{ss sb}", "op", "reload", "reset", reset), NULL,
					 err);
	return result ? 0 : -1;
}

int pinfold_cmd_reload(int argc, char **argv)
{
	int reset = 0, option;
	const struct option options[] = { { "reset", no_argument, &reset, 1 }, {} };
	struct pinfold_error err;

	while (!(option = getopt_long(argc, argv, "", options, NULL)))
		continue;
	if (option != -1 || argc - optind != 1)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	return reload(argv[optind], reset, &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
}
