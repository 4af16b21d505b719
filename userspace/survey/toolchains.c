// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/toolchains.h"

#include <fnmatch.h>

#include "util/lookup.h"
#include "survey/project.h"
#include "survey/search_path.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define PROGRAMS_MAX 1024 /* looked at in one folder */
#define SETTINGS_MAX 64 /* closed in one folder */

/* Folders that many programs share. None of them counts as one program's install tree. */
static const char *const shared_folders[] = {
	"/.local", "/.local/share", "/.local/state", "/.config", "/.cache", "/tmp", "/var",
};

/* The parts of a tool's hidden tree that hold programs and data. The rest may hold its settings. */
static const char *const program_parts[] = {
	"bin",
	"sbin",
	".bin",
	"shims",
	"condabin",
	"lib",
	"lib32",
	"lib64",
	"libexec",
	"include",
	"share",
	"man",
	"src",
	"dist",
	"pkg",
	"packages",
	"plugins",
	"tools",
	"vendor",
	"node_modules",
	"versions",
	"installs",
	"toolchains",
	"candidates",
	"envs",
	"opt",
	"Cellar",
	"conda-meta",
	"pyvenv.cfg",
	"package.json",
	"go.env",
	"VERSION",
	"jmods",
	"release",
	"conf/security",
	"conf/logging.properties",
	"conf/net.properties",
	"ssl/cacert.pem",
	"ssl/cert.pem",
};

/* What programs load from beside themselves. */
static const char *const program_files[] = {
	"*.so",
	"*.so.*",
	"*.jar",
	"*.js",
	"*.[cm]js",
	"*.py",
	"*.rb",
	"*.sh",
	"*.dll",
	"*.wasm",
	"*.node",
	"*.deps.json",
	"*.runtimeconfig.json",
	"package.json",
	"VERSION",
};

/* Under sudo, PATH may still lead into the home of the user who typed it. */
static bool is_some_home(const char *folder)
{
	char *parent __free = pinfold_path_parent(folder);

	return !strcmp(parent, "/home") || !strcmp(parent, "/var/home") || !strcmp(folder, "/root");
}

static bool is_too_wide(const struct pinfold_facts *facts, const char *folder)
{
	for (size_t i = 0; i < ARRAY_SIZE(shared_folders); i++)
		if (pinfold_text_ends(folder, shared_folders[i]))
			return true;
	return !folder[1] || is_some_home(folder) ||
	       pinfold_path_holds(folder, &facts->values[PINFOLD_FACT_HOME]) ||
	       pinfold_path_holds(folder, &facts->values[PINFOLD_FACT_WORKSPACE]);
}

/* Whether @folder is the bin of a project's dependencies, such as a venv, or may become one. */
static bool holds_dependencies(int root, const char *folder)
{
	char *tree __free = pinfold_path_parent(folder);
	char *marker __free = pinfold_path_join(tree, "pyvenv.cfg");
	char *conda __free = pinfold_path_join(tree, "conda-meta");
	struct stat st;

	return pinfold_text_ends(tree, "/node_modules") || pinfold_text_ends(tree, "/vendor") ||
	       !pinfold_path_stat(root, marker, &st) || !pinfold_path_stat(root, conda, &st) ||
	       pinfold_path_stat(root, tree, &st);
}

/* What follows the home in @path, if that begins with a hidden folder. Otherwise NULL. */
static const char *hidden_part(const struct pinfold_facts *facts, const char *path)
{
	pinfold_strv_for_each(home, &facts->values[PINFOLD_FACT_HOME]) {
		const char *rest = pinfold_path_within(path, home);

		if (rest && pinfold_text_starts(rest, "/."))
			return rest;
	}
	return NULL;
}

/*
 * A folder of packages holds no settings. Nor does an unpacked release, which has a version in
 * its name.
 */
static bool may_hold_settings(const char *hidden)
{
	return hidden && fnmatch("*[0-9].[0-9]*", hidden, 0) && fnmatch("*/v[0-9]*", hidden, 0) &&
	       !strstr(hidden, "/node_modules") && !pinfold_text_ends(hidden, "/vendor");
}

static void add_toolchain(struct pinfold_facts *facts, const char *path)
{
	if (!pinfold_path_among(path, &facts->values[PINFOLD_FACT_TOOLCHAINS]))
		pinfold_facts_add(facts, PINFOLD_FACT_TOOLCHAINS, path);
}

/* @tree is a resolved path, and @spelt is the same path as it was written. */
static void add_tree(struct pinfold_facts *facts, int root, const char *tree, const char *spelt)
{
	if (is_too_wide(facts, tree) || pinfold_project_holds(facts, tree))
		return;
	if (!may_hold_settings(hidden_part(facts, tree) ?: hidden_part(facts, spelt)) ||
	    !pinfold_path_is_folder(root, tree)) {
		add_toolchain(facts, tree);
		return;
	}
	if (!pinfold_strv_add_unique(&facts->values[PINFOLD_FACT_TOOL_HOMES], tree))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(program_parts); i++) {
		char *part __free = pinfold_path_join(tree, program_parts[i]);
		struct stat st;

		if (!pinfold_path_stat(root, part, &st) || errno == ELOOP)
			add_toolchain(facts, part);
	}
}

/* Returns the install tree whose programs are in @folder, or NULL if there is none. */
static char *tree_of(const char *folder)
{
	static const char *const names[] = { "/bin", "/sbin", "/.bin", "/shims", "/condabin" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (pinfold_text_ends(folder, names[i]))
			return pinfold_path_parent(folder);
	return NULL;
}

/* npm, pipx and many installers put only a link on PATH. */
static void add_linked_program(struct pinfold_facts *facts, int root, const char *program)
{
	const char *packages = strstr(program, "/node_modules/");
	char *folder __free = pinfold_path_parent(program);
	char *tree __free = tree_of(folder);

	if (packages) {
		free(tree);
		tree = pinfold_strndup(program, packages - program + strlen("/node_modules"));
	}
	/* A script among the user's documents or projects doesn't make its neighbours readable. */
	if (tree)
		add_tree(facts, root, tree, tree);
	else if (hidden_part(facts, folder))
		add_tree(facts, root, folder, folder);
	add_tree(facts, root, program, program);
}

static void add_linked_programs(struct pinfold_facts *facts, int root, const char *folder)
{
	struct pinfold_strv names __strv = {};

	pinfold_path_list(root, folder, PROGRAMS_MAX, &names);
	pinfold_strv_for_each(name, &names) {
		char *link __free = pinfold_path_join(folder, name);
		char *program __free = NULL;
		struct stat st;

		if (!pinfold_path_stat(root, link, &st) || errno != ELOOP)
			continue;
		program = pinfold_path_resolve(root, link, NULL);
		if (!pinfold_path_stat(root, program, &st) && S_ISREG(st.st_mode) &&
		    st.st_mode & 0100 &&
		    pinfold_path_among(program, &facts->values[PINFOLD_FACT_HOME]))
			add_linked_program(facts, root, program);
	}
}

static bool is_program_file(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(program_files); i++)
		if (!fnmatch(program_files[i], name, 0))
			return true;
	return false;
}

/* Some tools put their own folder on PATH, with no bin in it. */
static void add_settings(struct pinfold_facts *facts, int root, const char *folder)
{
	struct pinfold_strv names __strv = {};
	size_t count = 0;

	pinfold_path_list(root, folder, PROGRAMS_MAX, &names);
	pinfold_strv_sort(&names);
	pinfold_strv_for_each(name, &names) {
		char *path __free = pinfold_path_join(folder, name);
		struct stat st;

		if (!is_program_file(name) && !pinfold_path_stat(root, path, &st) &&
		    S_ISREG(st.st_mode) && !(st.st_mode & 0111) && count++ < SETTINGS_MAX)
			pinfold_facts_add(facts, PINFOLD_FACT_TOOL_SETTINGS, path);
	}
}

static bool passes_project(const struct pinfold_facts *facts, const struct pinfold_strv *links)
{
	pinfold_strv_for_each(link, links)
		if (pinfold_project_holds(facts, link))
			return true;
	return false;
}

static void add_folder(struct pinfold_facts *facts, int root, const char *entry)
{
	struct pinfold_strv links __strv = {};
	char *spelt __free = pinfold_path_settle(root, "/", entry);
	char *folder __free = pinfold_path_resolve(root, spelt, &links);
	char *tree __free = tree_of(folder);

	/* An earlier run could have made a project's link lead anywhere. */
	if (is_too_wide(facts, folder) || passes_project(facts, &links)) {
		pinfold_search_path_add(facts, PINFOLD_FACT_PROJECT_PATH, spelt);
		return;
	}
	if (pinfold_project_holds(facts, folder)) {
		pinfold_search_path_add(facts, PINFOLD_FACT_PROJECT_PATH, spelt);
		if (!holds_dependencies(root, folder))
			pinfold_facts_add(facts, PINFOLD_FACT_PATH, folder);
		return;
	}

	pinfold_facts_add(facts, PINFOLD_FACT_PATH, folder);
	if (pinfold_path_among(spelt, &facts->values[PINFOLD_FACT_HOME]))
		pinfold_facts_add(facts, PINFOLD_FACT_PATH, spelt);
	if (tree)
		add_tree(facts, root, tree, spelt);
	else if (may_hold_settings(hidden_part(facts, folder)))
		add_settings(facts, root, folder);
	if (pinfold_path_among(folder, &facts->values[PINFOLD_FACT_HOME]))
		add_linked_programs(facts, root, folder);
}

void pinfold_toolchains_survey(struct pinfold_facts *facts, int root, const char *search_path)
{
	char *entries __free = pinfold_strdup(search_path);

	for (char *rest = entries; rest;) {
		const char *entry = strsep(&rest, ":");
		const char *home = pinfold_facts_get(facts, PINFOLD_FACT_HOME);
		/* Bash expands a tilde here, and other programs take it for a folder's name. */
		char *in_home __free = home && pinfold_text_starts(entry, "~/") ?
					       pinfold_path_typed(entry, home) :
					       NULL;

		if (in_home)
			pinfold_search_path_add(facts, PINFOLD_FACT_PROJECT_PATH, in_home);
		if (entry[0] == '/')
			add_folder(facts, root, entry);
		else
			pinfold_search_path_add(facts, PINFOLD_FACT_PROJECT_PATH, entry);
	}
}
