// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/stand_ins.h"

#include <resolv.h>

#include "survey/registries.h"
#include "survey/registry_logins.h"
#include "util/alloc.h"
#include "util/credential.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

#define JAVA_SETTINGS PINFOLD_LIBEXECDIR "/java-settings"

static void add_bytes(struct pinfold_registries *found, const char *place, const void *data,
		      size_t size)
{
	struct pinfold_stand_in *file = pinfold_append(found->files, found->file_count);

	file->place = pinfold_strdup(place);
	pinfold_buffer_add(&file->content, data, size);
}

static void add_text(struct pinfold_registries *found, const char *place, const char *text)
{
	if (!text || pinfold_credential_in(text))
		pinfold_warn("your %s may hold a token or a password, so labels do without it",
			     basename(place));
	else if (*text)
		add_bytes(found, place, text, strlen(text));
}

static void add_output(struct pinfold_registries *found, const struct pinfold_facts *facts,
		       const char *place, const char *script)
{
	char *text __free = pinfold_registries_run(facts, script);

	add_text(found, place, text);
}

void pinfold_stand_ins_ask_yarn(struct pinfold_registries *found, const struct pinfold_facts *facts)
{
	pinfold_registries_add_lines(
		found, facts,
		"sed -nE 's,^\\s*npmRegistryServer:\\s*[\"'\\'']?([^\"'\\''[:space:]]+).*,-=\\1,p' ~/.yarnrc.yml\n"
		"sed -nE 's,^\"?@.*:registry\"? \"?([^\"[:space:]]+).*,-=\\1,p' ~/.yarnrc\n"
		"export COREPACK_ENABLE_NETWORK=0\n"
		"for key in registry npmRegistryServer; do echo \"-=$(yarn config get $key | grep -x 'http[^ ]*')\"; done",
		pinfold_registry_logins_add_yarn);
	add_output(found, facts, "$CACHE/yarn/home/.yarnrc",
		   "grep -E '^\"?(@[^ ]*:)?registry' ~/.yarnrc");
	add_output(
		found, facts, "$CACHE/yarn/home/.yarnrc.yml",
		"sed -E '/^[^ #]/h; G; /\\n(npmScopes|npmRegistryServer|nodeLinker|enable[A-Za-z]*):/!d\n"
		"s/\\n.*//; /npmA(uth|lways)|^\\s*#/d' ~/.yarnrc.yml");
}

void pinfold_stand_ins_ask_java(struct pinfold_registries *found, const struct pinfold_facts *facts)
{
	char *program __free = pinfold_text_quote(JAVA_SETTINGS);
	char *answer __free = pinfold_registries_run(facts, program);
	json_auto_t *settings = json_loads(answer, 0, NULL);
	const char *key;
	json_t *value;

	if (!settings)
		pinfold_warn("can't read the settings of Maven and Gradle; to see why, run %s",
			     program);
	pinfold_json_for_each_string(url, json_object_get(settings, "urls"))
		free(pinfold_registries_add_url(found, facts, url, NULL));
	json_object_foreach(json_object_get(settings, "logins"), key, value)
		pinfold_registry_logins_add_maven(found, key, value);
	json_object_foreach(json_object_get(settings, "files"), key, value)
		add_text(found, key, json_string_value(value));
}

/* The extra socket is the one that GnuPG offers to remote machines. It exports no key. */
bool pinfold_stand_ins_ask_gnupg(struct pinfold_registries *found,
				 const struct pinfold_facts *facts)
{
	char *top __free = pinfold_text_quote(pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE) ?:
												 "/");
	char *script __free = pinfold_format(
		"get() { git -C %s config \"$@\"; }\n"
		"[ \"$(git config --bool commit.gpgSign)\" = true ] && [ \"$(get --default openpgp gpg.format)\" = openpgp ] &&\n"
		"key=$(get user.signingKey || get user.email) && gpgconf --list-dirs agent-extra-socket &&\n"
		"gpg --batch --export-options export-minimal --export -- \"$key\" | base64",
		top);
	char *answer __free = pinfold_registries_run(facts, script), *key = answer;
	unsigned char *bytes __free = pinfold_alloc(strlen(answer) + 1, 1);
	const char *socket = strsep(&key, "\n");
	int size = key ? b64_pton(key, bytes, strlen(key)) : 0;

	if (size <= 0)
		return false;
	add_bytes(found, "$TMPDIR/gnupg/pubring.gpg", bytes, size);
	found->signing_socket = pinfold_strdup(socket);
	return true;
}
