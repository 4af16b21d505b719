// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/token_files.h"

#include "util/lookup.h"
#include "util/alloc.h"
#include "util/credential.h"
#include "util/path.h"

#define PROFILES_MAX 1024 /* in /etc/profile.d */

/* Cargo looks for these in each folder above a project, and stops if it can't read one. */
static void open_cargo_settings(struct pinfold_facts *facts, int root, const char *home)
{
	static const char *const names[] = { ".cargo/config", ".cargo/config.toml" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *path __free = pinfold_path_join(home, names[i]);
		int fd __close = pinfold_path_open_file(root, path);

		if (fd >= 0 && pinfold_path_among(path, &facts->values[PINFOLD_FACT_TOOL_HOMES]) &&
		    !pinfold_credential_in_file(fd))
			pinfold_facts_add(facts, PINFOLD_FACT_TOOLCHAINS, path);
	}
}

static bool check_startup_file(struct pinfold_facts *facts, int root, const char *path)
{
	int fd __close = pinfold_path_open_file(root, path);
	bool holds = fd >= 0 && pinfold_credential_in_file(fd);

	if (holds)
		pinfold_facts_add(facts, PINFOLD_FACT_STARTUP_TOKENS, path);
	return holds;
}

static void check_system_startup(struct pinfold_facts *facts, int root)
{
	static const char *const files[] = {
		"/etc/environment", "/etc/profile",	     "/etc/bash.bashrc",
		"/etc/bashrc",	    "/etc/zsh/zshenv",	     "/etc/zsh/zprofile",
		"/etc/zsh/zshrc",   "/etc/fish/config.fish",
	};
	struct pinfold_strv names __strv = {};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		check_startup_file(facts, root, files[i]);
	pinfold_path_list(root, "/etc/profile.d", PROFILES_MAX, &names);
	pinfold_strv_sort(&names);
	pinfold_strv_for_each(name, &names) {
		char *path __free = pinfold_path_join("/etc/profile.d", name);

		/*
		 * sh exits if a file that it sources is unreadable, so close /etc/profile too,
		 * which it then skips.
		 */
		if (check_startup_file(facts, root, path))
			pinfold_facts_add(facts, PINFOLD_FACT_STARTUP_TOKENS, "/etc/profile");
	}
}

void pinfold_tokens_survey(struct pinfold_facts *facts, int root)
{
	check_system_startup(facts, root);
	pinfold_strv_for_each(home, &facts->values[PINFOLD_FACT_HOME])
		open_cargo_settings(facts, root, home);
}
