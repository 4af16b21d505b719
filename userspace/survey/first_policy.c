// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/first_policy.h"

#include <glob.h>

#include "git/remote_addresses.h"
#include "rules/glob.h"
#include "survey/registries.h"
#include "survey/stand_ins.h"
#include "util/alloc.h"
#include "util/json.h"

static const struct toolchain {
	const char *preset;
	void (*ask)(struct pinfold_registries *found, const struct pinfold_facts *facts);
	const char *marks[6];
	const char *program; /* that must be installed, if any */
} toolchains[] = {
	{ "node", pinfold_registries_ask_npm, .marks = { "package.json" } },
	{ "python", pinfold_registries_ask_pip,
	  .marks = { "pyproject.toml", "requirements.txt", "setup.py", "setup.cfg", "Pipfile" } },
	{ "rust", pinfold_registries_ask_cargo, .marks = { "Cargo.toml" } },
	{ "go", pinfold_registries_ask_go, .marks = { "go.mod", "go.work" } },
	{ "pnpm", NULL, .marks = { "pnpm-lock.yaml" } },
	{ "yarn", pinfold_stand_ins_ask_yarn, .marks = { "yarn.lock" } },
	{ "java", pinfold_stand_ins_ask_java,
	  .marks = { "pom.xml", "{build,settings}.gradle{,.kts}" } },
	{ "pre-commit", NULL, .marks = { ".pre-commit-config.y{,a}ml" } },
	{ "containers", NULL, .marks = { "{Container,Docker}file", "{,docker-}compose.y{,a}ml" },
	  .program = "podman" },
};

/* The forges that have a preset. */
static const char *const forges[][2] = { { "github.com", "github" }, { "gitlab.com", "gitlab" } };

void pinfold_first_policy_clear(struct pinfold_first_policy *draft)
{
	pinfold_registries_clear(&draft->registries);
	pinfold_strv_clear(&draft->presets);
	pinfold_strv_clear(&draft->unplaced);
	pinfold_buffer_clear(&draft->text);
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
	if (toolchain->program && !pinfold_facts_have_program(facts, toolchain->program))
		return false;
	for (const char *const *mark = toolchain->marks; *mark; mark++)
		if (found_in(facts, PINFOLD_FACT_WORKSPACE, *mark) ||
		    found_in(facts, PINFOLD_FACT_REPOSITORY, *mark))
			return true;
	return false;
}

static void add_forges(struct pinfold_first_policy *draft)
{
	json_auto_t *remotes = pinfold_remote_addresses_read(draft->facts);
	json_t *remote;
	size_t i;

	json_array_foreach(remotes, i, remote)
		for (size_t j = 0; j < ARRAY_SIZE(forges); j++)
			if (!strcmp(pinfold_json_string(remote, "host"), forges[j][0]))
				pinfold_strv_add_unique(&draft->presets, forges[j][1]);
}

void pinfold_first_policy_look(struct pinfold_first_policy *draft)
{
	struct pinfold_strv *hosts = &draft->registries.hosts;
	struct pinfold_strv all __strv = {};

	for (size_t i = 0; i < ARRAY_SIZE(toolchains); i++) {
		if (!is_used(draft->facts, &toolchains[i]))
			continue;
		pinfold_strv_add(&draft->presets, toolchains[i].preset);
		if (!toolchains[i].ask)
			continue;
		toolchains[i].ask(&draft->registries, draft->facts);
		if (!hosts->count)
			pinfold_strv_add(&draft->unplaced, toolchains[i].preset);
		pinfold_strv_for_each(host, hosts)
			pinfold_strv_add_unique(&all, host);
		pinfold_strv_clear(hosts);
	}
	if (pinfold_stand_ins_ask_gnupg(&draft->registries, draft->facts))
		pinfold_strv_add(&draft->presets, "gnupg");
	add_forges(draft);
	*hosts = all;
	all = (struct pinfold_strv){};
}
