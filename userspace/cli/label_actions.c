// SPDX-License-Identifier: GPL-2.0-or-later
/* The commands that do one thing to one label. */
#include <stdlib.h>

#include "cli/commands.h"
#include "control/client.h"

static int act(enum pinfold_request_kind kind, int argc, char **argv)
{
	struct pinfold_error err;

	if (argc != 2 || *argv[1] == '-')
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	return pinfold_control_act(kind, argv[1], &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
}

int pinfold_cmd_unload(int argc, char **argv)
{
	return act(PINFOLD_REQUEST_UNLOAD, argc, argv);
}

int pinfold_cmd_freeze(int argc, char **argv)
{
	return act(PINFOLD_REQUEST_FREEZE, argc, argv);
}

int pinfold_cmd_thaw(int argc, char **argv)
{
	return act(PINFOLD_REQUEST_THAW, argc, argv);
}

int pinfold_cmd_kill(int argc, char **argv)
{
	return act(PINFOLD_REQUEST_KILL, argc, argv);
}
