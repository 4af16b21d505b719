// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/commands.h"
#include "reader/load.h"
#include "survey/setup.h"
#include "util/text.h"

int pinfold_cmd_presets(int argc, char **argv __maybe_unused)
{
	struct pinfold_policy_dirs dirs = { .presets = PINFOLD_PRESET_DIR,
					    .admin = PINFOLD_ADMIN_DIR };
	const struct pinfold_setup_options options = {};
	struct pinfold_setup setup __setup = {};
	struct pinfold_strv names __strv = {};
	struct pinfold_error err;

	if (argc > 1)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	if (pinfold_setup_prepare(&setup, &options, &err))
		return pinfold_error_print(&err);
	dirs.user = setup.context.user_dir;
	pinfold_policy_list(&dirs, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *description __free = pinfold_policy_describe(&dirs, names.items[i]);
		char *name __free = pinfold_text_escape(names.items[i]);
		char *text __free = pinfold_text_escape(description);

		printf("%-10s %s\n", name, text);
	}
	return EXIT_SUCCESS;
}
