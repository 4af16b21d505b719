// SPDX-License-Identifier: GPL-2.0-or-later
#include <getopt.h>

#include "cli/commands.h"
#include "cli/find_log.h"
#include "learn/proposal.h"

static int read_log(struct pinfold_proposal *proposal, const char *name, struct pinfold_error *err)
{
	char *path __free = pinfold_cmd_find_log(name, err);
	struct pinfold_log *log __log = path ? pinfold_log_open(path, err) : NULL;

	return log ? pinfold_proposal_add_log(proposal, log, err) : -1;
}

int pinfold_cmd_learn(int argc, char **argv)
{
	struct pinfold_proposal proposal __cleanup(pinfold_proposal_release) = {};
	static const struct option options[] = { {} };
	struct pinfold_error err;

	if (getopt_long(argc, argv, "", options, NULL) != -1)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	do {
		if (read_log(&proposal, argv[optind], &err))
			return pinfold_error_print(&err);
	} while (++optind < argc);
	pinfold_proposal_print(&proposal, stdout);
	return EXIT_SUCCESS;
}
