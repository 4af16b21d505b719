// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/diff.h"

#include <getopt.h>

#include "cli/commands.h"

int pinfold_cmd_diff(int argc, char **argv)
{
	static const struct option flags[] = { { "since", required_argument, NULL, 's' },
					       { "stat", no_argument, NULL, 'S' },
					       {} };
	struct pinfold_selection selection __selection = {};
	struct pinfold_error err;
	bool stat = false;
	int option;

	argc = pinfold_selection_take_paths(&selection, argc, argv, &err);
	if (argc < 0)
		return pinfold_error_print(&err);
	while ((option = getopt_long(argc, argv, "", flags, NULL)) != -1) {
		if (option == '?')
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
		if (option == 's' && pinfold_selection_set_since(&selection, optarg, &err)) {
			pinfold_error_print(&err);
			return PINFOLD_EXIT_USAGE;
		}
		stat |= option == 'S';
	}
	if (argc - optind > 1)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	selection.label = optind < argc ? argv[optind] : NULL;
	return pinfold_diff(&selection, stat, &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
}
