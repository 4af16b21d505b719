// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold undo and pinfold redo. */
#include "undo/undo.h"

#include <getopt.h>

#include "cli/commands.h"

static void clear(struct pinfold_undo_options *options)
{
	pinfold_selection_clear(&options->selection);
}

static int restore(int argc, char **argv, bool redo)
{
	static const struct option flags[] = { { "since", required_argument, NULL, 's' },
					       { "dry-run", no_argument, NULL, 'n' },
					       { "yes", no_argument, NULL, 'y' },
					       {} };
	struct pinfold_undo_options options __cleanup(clear) = { .redo = redo };
	struct pinfold_error err;
	int option;

	argc = pinfold_selection_take_paths(&options.selection, argc, argv, &err);
	if (argc < 0)
		return pinfold_error_print(&err);
	while ((option = getopt_long(argc, argv, "y", flags, NULL)) != -1) {
		if (option == '?' || (redo && option == 's'))
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
		if (option == 's' &&
		    pinfold_selection_set_since(&options.selection, optarg, &err)) {
			pinfold_error_print(&err);
			return PINFOLD_EXIT_USAGE;
		}
		options.dry_run |= option == 'n';
		options.yes |= option == 'y';
	}
	if (argc - optind > 1)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	options.selection.label = optind < argc ? argv[optind] : NULL;
	return pinfold_undo(&options);
}

int pinfold_cmd_undo(int argc, char **argv)
{
	return restore(argc, argv, false);
}

int pinfold_cmd_redo(int argc, char **argv)
{
	return restore(argc, argv, true);
}
