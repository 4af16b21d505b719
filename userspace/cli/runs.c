// SPDX-License-Identifier: GPL-2.0-or-later
#include <getopt.h>
#include <stdint.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "report/runs.h"

#define USUAL_COUNT 20

int pinfold_cmd_runs(int argc, char **argv)
{
	int all = 0, as_json = 0, option;
	const struct option options[] = {
		{ "all", no_argument, &all, 1 },
		{ "json", no_argument, &as_json, 1 },
		{},
	};
	struct pinfold_error err;

	while (!(option = getopt_long(argc, argv, "", options, NULL)))
		continue;
	if (option != -1 || optind != argc)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	if (pinfold_runs_print(all ? SIZE_MAX : USUAL_COUNT, as_json, stdout, &err))
		return pinfold_error_print(&err);
	return EXIT_SUCCESS;
}
