// SPDX-License-Identifier: GPL-2.0-only
#include "survey/tokens.h"

#include "util/lookup.h"
#include "util/alloc.h"
#include "util/credential.h"
#include "util/file.h"
#include "util/path.h"

#define SETTINGS_BYTES_MAX (16 << 20)
#define MODULES_MAX 1024 /* names read beneath a git folder's modules */
#define PROFILES_MAX 1024 /* in /etc/profile.d */

/* One that can't be read whole may hold anything. */
static bool holds_credential(int fd)
{
	char *text __free = pinfold_fd_read(fd, SETTINGS_BYTES_MAX, NULL);

	return !text || pinfold_credential_in(text);
}

/* Returns whether there is such a file. */
static bool check_git_file(struct pinfold_facts *facts, int root, const char *folder,
			   const char *name)
{
	char *path __free = pinfold_path_join(folder, name);
	int fd __close = pinfold_path_open_file(root, path);

	if (fd >= 0 && holds_credential(fd))
		pinfold_facts_add(facts, PINFOLD_FACT_GIT_TOKENS, path);
	return fd >= 0;
}

/* A submodule's name may have slashes in it, and it may have submodules of its own. */
static void check_git_folder(struct pinfold_facts *facts, int root, const char *path,
			     size_t *budget)
{
	bool git = check_git_file(facts, root, path, "config");
	char *folder __free = pinfold_path_join(path, git ? "modules" : "");
	struct pinfold_strv names __strv = {};

	pinfold_path_list(root, folder, *budget, &names);
	*budget -= names.count;
	pinfold_strv_for_each(name, &names) {
		char *inner __free = pinfold_path_join(folder, name);

		if (pinfold_path_is_folder(root, inner))
			check_git_folder(facts, root, inner, budget);
	}
}

/* Cargo looks for these in each folder above a project, and stops if it can't read one. */
static void open_cargo_settings(struct pinfold_facts *facts, int root, const char *home)
{
	static const char *const names[] = { ".cargo/config", ".cargo/config.toml" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char *path __free = pinfold_path_join(home, names[i]);
		int fd __close = pinfold_path_open_file(root, path);

		if (fd >= 0 && pinfold_path_among(path, &facts->values[PINFOLD_FACT_TOOL_HOMES]) &&
		    !holds_credential(fd))
			pinfold_facts_add(facts, PINFOLD_FACT_TOOLCHAINS, path);
	}
}

static bool check_startup_file(struct pinfold_facts *facts, int root, const char *path)
{
	int fd __close = pinfold_path_open_file(root, path);
	bool holds = fd >= 0 && holds_credential(fd);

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

		/* sh exits if it can't read a file that it sources, but skips /etc/profile. */
		if (check_startup_file(facts, root, path))
			pinfold_facts_add(facts, PINFOLD_FACT_STARTUP_TOKENS, "/etc/profile");
	}
}

void pinfold_tokens_survey(struct pinfold_facts *facts, int root)
{
	size_t budget = MODULES_MAX;

	check_system_startup(facts, root);
	pinfold_strv_for_each(folder, &facts->values[PINFOLD_FACT_GIT_DIRS]) {
		check_git_file(facts, root, folder, "config.worktree");
		check_git_folder(facts, root, folder, &budget);
	}
	pinfold_strv_for_each(top, &facts->values[PINFOLD_FACT_REPOSITORY])
		check_git_file(facts, root, top, ".gitmodules");
	pinfold_strv_for_each(file, &facts->values[PINFOLD_FACT_GIT_RUNS])
		check_git_file(facts, root, file, "");
	pinfold_strv_for_each(config, &facts->values[PINFOLD_FACT_XDG_CONFIG])
		check_git_file(facts, root, config, "git/config");
	pinfold_strv_for_each(home, &facts->values[PINFOLD_FACT_HOME]) {
		check_git_file(facts, root, home, ".gitconfig");
		check_git_file(facts, root, home, ".config/git/config");
		open_cargo_settings(facts, root, home);
	}
}
