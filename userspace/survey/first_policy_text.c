// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/glob.h"
#include "survey/agents.h"
#include "survey/first_policy.h"
#include "survey/project.h"
#include "util/alloc.h"
#include "util/text.h"

char *pinfold_first_policy_beside(const struct pinfold_first_policy *draft, const char *place)
{
	const char *name = basename(place);

	return pinfold_format("%.*s.%s", (int)(strrchr(draft->path, '.') - draft->path),
			      draft->path, name + (*name == '.'));
}

/* JSON's quoting is valid YAML. */
static void add_value(struct pinfold_first_policy *draft, const char *before, const char *value,
		      const char *after)
{
	pinfold_buffer_puts(&draft->text, before);
	pinfold_text_add_json(&draft->text, value);
	pinfold_buffer_puts(&draft->text, after);
}

static void add_setting(struct pinfold_first_policy *draft, const char *name, const char *value)
{
	char *literal __free = pinfold_facts_escape(value);

	if (pinfold_text_consists_of(name, PINFOLD_ALNUM "_"))
		pinfold_buffer_printf(&draft->text, "    %s: ", name);
	else
		add_value(draft, "    ", name, ": ");
	add_value(draft, "", literal, "\n");
}

static void write_head(struct pinfold_first_policy *draft)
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

static void write_network(struct pinfold_first_policy *draft)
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
	if (draft->registries.signing_socket) {
		char *pattern __free = pinfold_glob_escape(draft->registries.signing_socket);

		add_value(
			draft,
			"  # gpg-agent signs and decrypts with your keys on request, and hands out none.\n  sockets: [",
			pattern, "]\n");
	}
}

static void write_settings(struct pinfold_first_policy *draft)
{
	const struct pinfold_registries *registries = &draft->registries;
	char *npmrc __free = registries->npmrc.length ?
				     pinfold_first_policy_beside(draft, "npmrc") :
				     NULL;

	if (npmrc) {
		char *pattern __free = pinfold_glob_escape(npmrc);

		add_value(draft, "\nfiles:\n  read: [", pattern, "]\n");
	}
	if (!npmrc && !registries->settings.count)
		return;
	pinfold_buffer_puts(
		&draft->text,
		"\nenv:\n"
		"  # Your tools' own files may hold tokens, and stay closed. These stand in for them.\n"
		"  set:\n");
	if (npmrc)
		add_setting(draft, "npm_config_userconfig", npmrc);
	pinfold_strv_for_each(setting, &registries->settings) {
		char *name __free = pinfold_strndup(setting, strcspn(setting, "="));

		add_setting(draft, name, setting + strlen(name) + 1);
	}
}

static void write_credentials(struct pinfold_first_policy *draft)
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

static void write_state(struct pinfold_first_policy *draft)
{
	const struct pinfold_registries *registries = &draft->registries;

	if (registries->file_count)
		pinfold_buffer_puts(
			&draft->text,
			"\nstate:\n  # Your settings without their secrets. `pinfold init --force` makes them anew.\n  copy:\n");
	for (size_t i = 0; i < registries->file_count; i++) {
		char *saved __free = pinfold_first_policy_beside(draft, registries->files[i].place);

		add_setting(draft, registries->files[i].place, saved);
	}
	if (registries->signing_socket) {
		pinfold_buffer_puts(&draft->text, "  link:\n");
		add_setting(draft, "$TMPDIR/gnupg/S.gpg-agent", registries->signing_socket);
	}
}

void pinfold_first_policy_write(struct pinfold_first_policy *draft)
{
	write_head(draft);
	write_network(draft);
	write_credentials(draft);
	write_settings(draft);
	write_state(draft);
}
