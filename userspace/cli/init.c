// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold init: writes a first policy for the project, among the user's own. */
#include <getopt.h>
#include <glob.h>

#include "cli/commands.h"
#include "git/remote_addresses.h"
#include "rules/glob.h"
#include "survey/agents.h"
#include "survey/project.h"
#include "survey/registries.h"
#include "survey/setup.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

static const struct toolchain {
	const char *preset;
	void (*ask)(struct pinfold_registries *found, const struct pinfold_facts *facts);
	const char *marks[6];
} toolchains[] = {
	{ "node", pinfold_registries_ask_npm, { "package.json" } },
	{ "python",
	  pinfold_registries_ask_pip,
	  { "pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "Pipfile" } },
	{ "rust", pinfold_registries_ask_cargo, { "Cargo.toml" } },
	{ "go", pinfold_registries_ask_go, { "go.mod", "go.work" } },
};

/* The forges that have a preset. */
static const char *const forges[][2] = { { "github.com", "github" }, { "gitlab.com", "gitlab" } };

struct draft {
	const struct pinfold_facts *facts;
	struct pinfold_registries registries;
	struct pinfold_strv presets;
	struct pinfold_strv unplaced; /* presets for which no registry was found */
	char *npmrc; /* the path of the npm configuration that goes with the policy */
	struct pinfold_buffer text;
};

static void clear_draft(struct draft *draft)
{
	pinfold_registries_clear(&draft->registries);
	pinfold_strv_clear(&draft->presets);
	pinfold_strv_clear(&draft->unplaced);
	pinfold_buffer_clear(&draft->text);
	free(draft->npmrc);
}

/* A monorepo has its packages one or two folders down, as in web/ or services/api/. */
static bool found_in(const struct pinfold_facts *facts, enum pinfold_fact folders, const char *name)
{
	pinfold_strv_for_each(folder, &facts->values[folders]) {
		char *literal __free = pinfold_glob_escape(folder);
		char *pattern __free = pinfold_format("%s/{,*/,*/*/}%s", literal, name);
		glob_t found __cleanup(globfree) = {};

		glob(pattern, GLOB_BRACE, NULL, &found);
		for (size_t i = 0; i < found.gl_pathc; i++)
			if (!strstr(found.gl_pathv[i] + strlen(folder), "/node_modules/"))
				return true;
	}
	return false;
}

static bool is_used(const struct pinfold_facts *facts, const struct toolchain *toolchain)
{
	for (const char *const *mark = toolchain->marks; *mark; mark++)
		if (found_in(facts, PINFOLD_FACT_WORKSPACE, *mark) ||
		    found_in(facts, PINFOLD_FACT_REPOSITORY, *mark))
			return true;
	return false;
}

static void add_forges(struct draft *draft)
{
	json_auto_t *remotes = pinfold_remote_addresses_read(draft->facts);
	json_t *remote;
	size_t i;

	json_array_foreach(remotes, i, remote)
		for (size_t j = 0; j < ARRAY_SIZE(forges); j++)
			if (!strcmp(pinfold_json_string(remote, "host"), forges[j][0]))
				pinfold_strv_add_unique(&draft->presets, forges[j][1]);
}

static void look_around(struct draft *draft)
{
	struct pinfold_strv *hosts = &draft->registries.hosts;
	struct pinfold_strv all __strv = {};

	for (size_t i = 0; i < ARRAY_SIZE(toolchains); i++) {
		if (!is_used(draft->facts, &toolchains[i]))
			continue;
		pinfold_strv_add(&draft->presets, toolchains[i].preset);
		toolchains[i].ask(&draft->registries, draft->facts);
		if (!hosts->count)
			pinfold_strv_add(&draft->unplaced, toolchains[i].preset);
		pinfold_strv_for_each(host, hosts)
			pinfold_strv_add_unique(&all, host);
		pinfold_strv_clear(hosts);
	}
	add_forges(draft);
	*hosts = all;
	all = (struct pinfold_strv){};
}

/* JSON's quoting is valid YAML. */
static void add_value(struct draft *draft, const char *before, const char *value, const char *after)
{
	pinfold_buffer_puts(&draft->text, before);
	pinfold_text_add_json(&draft->text, value);
	pinfold_buffer_puts(&draft->text, after);
}

static void add_setting(struct draft *draft, const char *name, const char *value)
{
	struct pinfold_buffer literal __buffer = {};

	for (; *value; value++)
		pinfold_buffer_printf(&literal, *value == '$' ? "$%c" : "%c", *value);
	pinfold_buffer_printf(&draft->text, "    %s: ", name);
	add_value(draft, "", pinfold_buffer_text(&literal), "\n");
}

static void write_head(struct draft *draft)
{
	char *shown __free = pinfold_text_escape(pinfold_project_top(draft->facts));
	char *presets __free = pinfold_strv_join(&draft->presets, ", ");
	struct pinfold_strv agents __strv = {};
	const char *lead =
		"#\n# An agent's preset comes with its command, so that each sees only its own login:\n";

	pinfold_buffer_printf(&draft->text, "# Every `pinfold run` in %s uses this policy.\n",
			      shown);
	pinfold_agents_find(&agents);
	pinfold_strv_for_each(agent, &agents) {
		pinfold_buffer_printf(&draft->text, "%s#   pinfold run -- %s\n", lead, agent);
		lead = "";
	}
	pinfold_buffer_printf(
		&draft->text,
		"version: 1\n\n"
		"# The project's toolchains, and its forge. With github or gitlab, an agent can push.\n"
		"extends: [%s]\n",
		presets);
}

static void write_network(struct draft *draft)
{
	pinfold_buffer_puts(
		&draft->text,
		"\nnetwork:\n"
		"  # Package registries, as your own tools are set up. An agent can send data to\n"
		"  # every host here. Your git server would be \"git.example.com\", with :22 for SSH.\n");
	pinfold_strv_for_each(preset, &draft->unplaced)
		pinfold_buffer_printf(
			&draft->text,
			"  # No registry was found for %s: use its tools once, or add one.\n",
			preset);
	pinfold_buffer_puts(&draft->text,
			    draft->registries.hosts.count ? "  allow:\n" : "  allow: []\n");
	pinfold_strv_for_each(host, &draft->registries.hosts)
		add_value(draft, "    - ", host, "\n");
}

static void write_settings(struct draft *draft)
{
	const struct pinfold_registries *registries = &draft->registries;

	if (draft->npmrc) {
		char *pattern __free = pinfold_glob_escape(draft->npmrc);

		add_value(draft, "\nfiles:\n  read: [", pattern, "]\n");
	}
	if (!draft->npmrc && !registries->settings.count)
		return;
	pinfold_buffer_puts(
		&draft->text,
		"\nenv:\n"
		"  # Your tools' own files may hold tokens, and stay closed. These stand in for them.\n"
		"  set:\n");
	if (draft->npmrc)
		add_setting(draft, "npm_config_userconfig", draft->npmrc);
	pinfold_strv_for_each(setting, &registries->settings) {
		char *name __free = pinfold_strndup(setting, strcspn(setting, "="));

		add_setting(draft, name, setting + strlen(name) + 1);
	}
}

static void write_credentials(struct draft *draft)
{
	json_t *credential, *value;
	const char *key;
	size_t i;

	json_array_foreach(draft->registries.credentials, i, credential) {
		const char *lead = "  - ";

		if (!i)
			pinfold_buffer_puts(
				&draft->text,
				"\n# Your logins to those registries. The proxy holds them, and lets them only download.\ncredentials:\n");
		json_object_foreach(credential, key, value) {
			char *text __free = pinfold_must(json_dumps(value, JSON_ENCODE_ANY));

			pinfold_buffer_printf(&draft->text, "%s%s: %s\n", lead, key, text);
			lead = "    ";
		}
	}
}

static int save(const char *path, const struct pinfold_buffer *text, struct pinfold_error *err)
{
	if (pinfold_path_make_parents(path) ||
	    pinfold_file_replace(AT_FDCWD, path, 0600, text->data, text->length))
		return pinfold_error_errno(err, "can't write %s", path);
	return 0;
}

static int init(bool print, bool force, struct pinfold_error *err)
{
	struct pinfold_setup setup __setup = {};
	struct draft draft __cleanup(clear_draft) = { .facts = &setup.context.facts };
	const char *path;

	/* The user may be replacing a broken policy, so fail only if the survey did. */
	if (pinfold_setup_prepare(&setup, &(struct pinfold_setup_options){}, err) &&
	    !setup.context.project_policy)
		return -1;
	path = setup.context.project_policy;
	if (!print && !force && !access(path, F_OK))
		return pinfold_error_set(err, "%s exists: edit it, or replace it with --force",
					 path);

	look_around(&draft);
	if (draft.registries.npmrc.length)
		draft.npmrc = pinfold_format("%.*s.npmrc", (int)(strrchr(path, '.') - path), path);
	write_head(&draft);
	write_network(&draft);
	write_credentials(&draft);
	write_settings(&draft);

	if (!print && ((draft.npmrc && save(draft.npmrc, &draft.registries.npmrc, err)) ||
		       save(path, &draft.text, err)))
		return -1;
	fputs(pinfold_buffer_text(&draft.text), stdout);
	fflush(stdout);
	if (!print)
		pinfold_warn("saved as %s", path);
	return 0;
}

int pinfold_cmd_init(int argc, char **argv)
{
	int print = 0, force = 0, option;
	const struct option options[] = {
		{ "print", no_argument, &print, 1 },
		{ "force", no_argument, &force, 1 },
		{},
	};
	struct pinfold_error err;

	while (!(option = getopt_long(argc, argv, "", options, NULL)))
		continue;
	if (option != -1 || optind != argc)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	return init(print, force, &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
}
