// SPDX-License-Identifier: GPL-2.0-or-later
#include <getopt.h>

#include "cli/commands.h"
#include "reader/print.h"
#include "survey/notices.h"
#include "survey/setup.h"
#include "util/text.h"

static void print_summary(const struct pinfold_setup *setup)
{
	char *joined __free = pinfold_strv_join(&setup->generation.policy.names, " + ");
	char *names __free = pinfold_text_escape(joined);

	printf("%s: valid; mode %s, %zu rules, %u states, %zu KiB\n", names,
	       pinfold_mode_name(setup->generation.policy.mode),
	       setup->generation.policy.rules.count + setup->generation.policy.hosts.count,
	       setup->generation.table->states, (setup->generation.table_size + 1023) / 1024);
}

int pinfold_cmd_check(int argc, char **argv)
{
	static const struct option options[] = {
		{ "print", no_argument, NULL, 'p' },
		{ "workspace", required_argument, NULL, 'w' },
		{},
	};
	struct pinfold_strv policies __strv = {};
	struct pinfold_setup_options wanted = { .policies = &policies };
	struct pinfold_setup setup __setup = {};
	struct pinfold_error err;
	bool print = false;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == 'p')
			print = true;
		else if (option == 'w')
			wanted.workspace = optarg;
		else
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	}
	while (optind < argc)
		pinfold_strv_add(&policies, argv[optind++]);

	if (pinfold_setup_prepare(&setup, &wanted, &err) ||
	    pinfold_setup_compile(&setup, NULL, &err) ||
	    (print && pinfold_policy_print(&setup.generation.policy, stdout, &err)))
		return pinfold_error_print(&err);
	pinfold_notices_print(&setup, true);
	if (!print)
		print_summary(&setup);
	return EXIT_SUCCESS;
}
