// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/startup_files.h"

#include <limits.h>

#include "rules/glob.h"
#include "util/lookup.h"
#include "survey/project.h"
#include "survey/shell_scripts.h"
#include "survey/search_path.h"
#include "util/alloc.h"
#include "util/error.h"
#include "util/file.h"
#include "util/path.h"
#include "util/text.h"

#define PROFILE_BYTES_MAX (1 << 20)
#define NAMES_MAX 4096 /* read from one folder */

/* In the order in which they set variables for each other. */
static const char *const startup_files[] = {
	"~/.{profile,bash_profile,bash_login,bashrc,bash_aliases,bash_completion,bash_logout}",
	"~/.bashrc.d/**/*",
	"~/.zshenv",
	"{~,$ZDOTDIR}/.{zshenv,zprofile,zshrc,zlogin,zlogout}",
	"~/.oh-my-zsh/custom/{*,plugins/*/*.plugin.zsh}",
	"$XDG_CONFIG_HOME/fish/{conf.d/*,config.fish,**/*.fish,*}",
	"$XDG_CONFIG_HOME/direnv/{direnvrc,lib/*.sh}",
	"$XDG_CONFIG_HOME/{husky/init.sh,mise/{*.toml,conf.d/*.toml}}",
	"~/.{kshrc,mkshrc,cshrc,tcshrc,login,xprofile,xsessionrc}",
};

static void define(struct pinfold_scripts *scripts, const char *name, const char *folder,
		   const char *beneath)
{
	if (folder)
		pinfold_strv_take(pinfold_scope_values(&scripts->scope, name),
				  pinfold_glob_join(folder, beneath));
}

static void define_folders(struct pinfold_scripts *scripts, const struct pinfold_facts *facts,
			   const char *home)
{
	const char *config = pinfold_facts_get(facts, PINFOLD_FACT_XDG_CONFIG);

	define(scripts, "HOME", home, "");
	define(scripts, "ZDOTDIR", pinfold_facts_get(facts, PINFOLD_FACT_ZDOTDIR), "");
	define(scripts, "XDG_CONFIG_HOME", config, "");
	define(scripts, "XDG_CONFIG_HOME", home, ".config");
	define(scripts, "XDG_DATA_HOME", home, ".local/share");
	define(scripts, "__fish_config_dir", config, "fish");
	define(scripts, "__fish_config_dir", home, ".config/fish");
}

static void read_startup_files(struct pinfold_scripts *scripts, const char *written)
{
	struct pinfold_strv words __strv = {}, patterns __strv = {};

	pinfold_glob_expand(written, &words);
	pinfold_strv_for_each(word, &words)
		pinfold_expand_word(&scripts->scope, word, &patterns);
	pinfold_strv_for_each(pattern, &patterns)
		if (*pattern == '/')
			pinfold_scripts_read(scripts, pattern);
}

static void add_results(struct pinfold_facts *facts, const struct pinfold_scripts *scripts,
			enum pinfold_fact runs)
{
	const char *top = pinfold_project_top(facts);

	pinfold_strv_for_each(pattern, &scripts->runs) {
		pinfold_facts_add(facts, runs, pattern);
		/* zsh runs a compiled file in place of the one beside it. */
		if (runs == PINFOLD_FACT_STARTUP_RUNS && !pinfold_text_ends(pattern, "*")) {
			char *compiled __free = pinfold_format("%s.zwc", pattern);

			pinfold_facts_add(facts, runs, compiled);
		}
	}
	pinfold_strv_for_each(entry, &scripts->path) {
		char *folder __free = pinfold_path_settle(scripts->root, scripts->folder, entry);

		if (*entry != '/' && runs == PINFOLD_FACT_STARTUP_RUNS)
			pinfold_search_path_add(facts, PINFOLD_FACT_PROJECT_PATH, entry);
		else if (top && pinfold_path_within(folder, top))
			pinfold_search_path_add(facts, PINFOLD_FACT_PROJECT_PATH, folder);
	}
	if (scripts->incomplete)
		pinfold_warn("the scripts in %s source too much to follow; protect what they load",
			     scripts->folder);
}

/*
 * sh exits if a file that it sources is unreadable, but skips an unreadable .profile. So if
 * .profile sources a closed .bashrc, close .profile too.
 */
static void close_profile(struct pinfold_facts *facts, int root, const char *home)
{
	char *profile __free = pinfold_path_join(home, ".profile");
	char *bashrc __free = pinfold_path_join(home, ".bashrc");
	int fd __close = pinfold_path_open_file(root, profile);
	char *text __free = fd < 0 ? NULL : pinfold_fd_read(fd, PROFILE_BYTES_MAX, NULL);

	if (text && strstr(text, ".bashrc") && !strstr(text, "BASH") &&
	    pinfold_strv_contains(&facts->values[PINFOLD_FACT_STARTUP_TOKENS], bashrc))
		pinfold_facts_add(facts, PINFOLD_FACT_STARTUP_TOKENS, profile);
}

static void survey_home(struct pinfold_facts *facts, struct pinfold_scripts *scripts)
{
	define_folders(scripts, facts, scripts->folder);
	for (size_t i = 0; i < ARRAY_SIZE(startup_files); i++)
		read_startup_files(scripts, startup_files[i]);
	/* A start-up file may have moved these itself. */
	pinfold_scripts_source(scripts, "$ZDOTDIR/.{zshenv,zprofile,zshrc,zlogin,zlogout}");
	pinfold_scripts_source(scripts, "$ZSH_CUSTOM/*.zsh");
	pinfold_scripts_source(scripts, "$BASH_ENV");
	pinfold_scripts_source(scripts, "$ENV");

	add_results(facts, scripts, PINFOLD_FACT_STARTUP_RUNS);
	pinfold_strv_for_each(file, &scripts->files) {
		if (pinfold_strv_contains(&scripts->credentials, file))
			pinfold_facts_add(facts, PINFOLD_FACT_STARTUP_TOKENS, file);
		else if (pinfold_path_among(file, &facts->values[PINFOLD_FACT_TOOL_HOMES]) &&
			 !pinfold_path_among(file, &facts->values[PINFOLD_FACT_TOOLCHAINS]))
			pinfold_facts_add(facts, PINFOLD_FACT_TOOLCHAINS, file);
	}
	close_profile(facts, scripts->root, scripts->folder);
}

static void survey_envrc(struct pinfold_facts *facts, struct pinfold_scripts *scripts)
{
	char *envrc __free = pinfold_glob_join(scripts->folder, ".envrc");

	define_folders(scripts, facts, pinfold_facts_get(facts, PINFOLD_FACT_HOME));
	define(scripts, "PWD", scripts->folder, "");
	define(scripts, "GIT_WORK_TREE", pinfold_project_top(facts), "");
	pinfold_scripts_read(scripts, envrc);
	add_results(facts, scripts, PINFOLD_FACT_ENVRC_RUNS);
}

/* Direnv records each allowed .envrc in a file that holds its path. */
static void find_allowed(const struct pinfold_facts *facts, int root, struct pinfold_strv *folders)
{
	char *data __free = pinfold_facts_substitute(facts, "$DATA/direnv/allow");
	char *records __free = pinfold_path_resolve(root, data ?: "/", NULL);
	struct pinfold_strv names __strv = {};

	pinfold_path_list(root, records, data ? NAMES_MAX : 0, &names);
	pinfold_strv_for_each(name, &names) {
		char *record __free = pinfold_path_join(records, name);
		int fd __close = pinfold_path_open_file(root, record);
		char *envrc __free = fd < 0 ? NULL : pinfold_fd_read(fd, PATH_MAX, NULL);
		char *folder __free = envrc ? pinfold_path_parent(envrc) : NULL;

		if (folder && pinfold_path_within(folder, pinfold_project_top(facts)))
			pinfold_strv_add_unique(folders, folder);
	}
}

/* The workspace, the folders above it and just beneath it, and deeper ones that direnv knows. */
static void find_envrc_folders(const struct pinfold_facts *facts, int root,
			       struct pinfold_strv *folders)
{
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
	struct pinfold_strv names __strv = {};

	if (!workspace)
		return;
	pinfold_strv_add(folders, workspace);
	while (folders->items[folders->count - 1][1])
		pinfold_strv_take(folders, pinfold_path_parent(folders->items[folders->count - 1]));
	pinfold_path_list(root, workspace, NAMES_MAX, &names);
	pinfold_strv_for_each(name, &names)
		pinfold_strv_take(folders, pinfold_path_join(workspace, name));
	find_allowed(facts, root, folders);
}

void pinfold_startup_survey(struct pinfold_facts *facts, int root, bool own)
{
	struct pinfold_strv wide __strv = {}, folders __strv = {};
	struct pinfold_scripts blank = { .root = root, .wide = &wide, .scope.inherits = own };

	pinfold_strv_add_all(&wide, &facts->values[PINFOLD_FACT_HOME]);
	pinfold_strv_add_all(&wide, &facts->values[PINFOLD_FACT_WORKSPACE]);
	pinfold_strv_add(&wide, "/tmp");
	pinfold_strv_for_each(home, &facts->values[PINFOLD_FACT_HOME]) {
		struct pinfold_scripts scripts __scripts = blank;

		scripts.folder = home;
		survey_home(facts, &scripts);
	}
	find_envrc_folders(facts, root, &folders);
	pinfold_strv_for_each(folder, &folders) {
		struct pinfold_scripts scripts __scripts = blank;

		scripts.folder = folder;
		survey_envrc(facts, &scripts);
	}
}
