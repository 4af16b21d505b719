// SPDX-License-Identifier: GPL-2.0-or-later
#include "survey/registries.h"

#include <limits.h>

#include "credentials/sources.h"
#include "rules/host.h"
#include "rules/url.h"
#include "survey/registry_logins.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"

char *pinfold_registries_run(const struct pinfold_facts *facts, const char *script)
{
	return pinfold_source_run(facts, script, &(int){ 0 }) ?: pinfold_strdup("");
}

char *pinfold_registries_add_url(struct pinfold_registries *found,
				 const struct pinfold_facts *facts, const char *url,
				 pinfold_login_fn *add_login)
{
	struct evhttp_uri *uri __uri = pinfold_url_parse(url);
	char *entry __free = NULL, *user __free = NULL, clean[PATH_MAX];
	struct pinfold_host host;

	if (!uri || pinfold_host_parse(&host, evhttp_uri_get_host(uri)))
		return NULL;
	entry = evhttp_uri_get_port(uri) > 0 ? pinfold_url_server(uri) :
					       pinfold_strdup(evhttp_uri_get_host(uri));
	if (evhttp_uri_get_userinfo(uri))
		user = pinfold_strndup(evhttp_uri_get_userinfo(uri),
				       strcspn(evhttp_uri_get_userinfo(uri), ":"));
	if (pinfold_strv_add_unique(&found->hosts, entry) && add_login &&
	    pinfold_url_is_secure(uri))
		add_login(found, facts, entry, user);
	evhttp_uri_set_userinfo(uri, NULL);
	return evhttp_uri_join(uri, clean, sizeof(clean)) ? pinfold_strdup(clean) : NULL;
}

void pinfold_registries_add_lines(struct pinfold_registries *found,
				  const struct pinfold_facts *facts, const char *script,
				  pinfold_login_fn *add_login)
{
	char *answer __free = pinfold_registries_run(facts, script);
	char *lines = answer, *words;

	while ((words = strsep(&lines, "\n"))) {
		const char *name = strsep(&words, "=");
		struct pinfold_buffer value __buffer = {};

		while (words && *words) {
			size_t length = strcspn(words, " ,|");
			char *word __free = pinfold_strndup(words, length);
			char *url __free = pinfold_registries_add_url(found, facts, word,
								      add_login);

			words += length;
			/* Drop a URL that can't be parsed, since its password can't be removed. */
			if (url || !strchr(word, '@'))
				pinfold_buffer_printf(&value, "%s%.1s", url ?: word, words);
			words += !!*words;
		}
		if (value.length && strcmp(name, "-"))
			pinfold_strv_take(&found->settings,
					  pinfold_format("%s=%s", name,
							 pinfold_buffer_text(&value)));
	}
}

void pinfold_registries_ask_npm(struct pinfold_registries *found, const struct pinfold_facts *facts)
{
	char *answer __free = pinfold_registries_run(facts,
						     "npm config list --json --no-update-notifier");
	json_auto_t *config = json_loads(answer, 0, NULL);
	const char *key;
	json_t *value;

	json_object_foreach(config, key, value) {
		const char *text = json_string_value(value);
		char *url __free = NULL;

		if (text && (!strcmp(key, "registry") || pinfold_text_ends(key, ":registry")))
			url = pinfold_registries_add_url(found, facts, text, NULL);
		if (url)
			pinfold_buffer_printf(&found->npmrc, "%s=%s\n", key, url);
	}
	pinfold_registry_logins_add_npm(found, facts, pinfold_json_string(config, "userconfig"));
}

/*
 * pip has no command that shows its defaults. A Python without pip may still bundle one for
 * venvs.
 */
void pinfold_registries_ask_pip(struct pinfold_registries *found, const struct pinfold_facts *facts)
{
	pinfold_registries_add_lines(
		found, facts,
		"python3 -I -c '\n"
		"import glob, sys, sysconfig\n"
		"for folder in sysconfig.get_config_var(\"WHEEL_PKG_DIR\"), \\\n"
		" sysconfig.get_path(\"stdlib\") + \"/ensurepip/_bundled\":\n"
		"    sys.path += glob.glob(f\"{folder}/pip-*.whl\") if folder else []\n"
		"from pip._internal.commands import create_command\n"
		"from pip._internal.models.index import PyPI\n"
		"o = create_command(\"install\").parse_args([])[0]\n"
		"if o.index_url.rstrip(\"/\") == PyPI.simple_url:\n"
		"    print(f\"-={o.index_url} //{PyPI.file_storage_domain}\")\n"
		"else:\n"
		"    print(f\"PIP_INDEX_URL={o.index_url}\\nUV_DEFAULT_INDEX={o.index_url}\")\n"
		"print(\"PIP_EXTRA_INDEX_URL=\" + \" \".join(o.extra_index_urls))\n"
		"print(\"PIP_TRUSTED_HOST=\" + \" \".join(o.trusted_hosts))'",
		pinfold_registry_logins_add_pip);
}

/*
 * Stable cargo has no command that shows its registries. But it keeps a folder for each index
 * that it has used, and the download address is in there.
 */
void pinfold_registries_ask_cargo(struct pinfold_registries *found,
				  const struct pinfold_facts *facts)
{
	/* Each named registry, as https://NAME@HOST. */
	pinfold_registries_add_lines(
		found, facts,
		"sed -nE '/^\\s*\\[/h; G; s,^\\s*index\\s*=\\s*.sparse\\+https://([^/\"]+).*\\n\\s*\\[registries\\.([[:alnum:]_-]+)].*,-=https://\\2@\\1,p\n"
		"s,^\\s*([[:alnum:]_-]+)\\s*=.*index\\s*=\\s*.sparse\\+https://([^/\"]+).*\\n\\s*\\[registries].*,-=https://\\1@\\2,p' \\\n"
		" \"${CARGO_HOME:-$HOME/.cargo}/config.toml\"",
		pinfold_registry_logins_add_cargo);
	pinfold_registries_add_lines(
		found, facts,
		"cd \"${CARGO_HOME:-$HOME/.cargo}\" && {\n"
		"sed -nE 's,^\\s*(index|registry)\\s*=\\s*.(sparse\\+)?([a-z]+://[^/\"]+).*,-=\\3,p' config.toml config\n"
		"for index in registry/index/*/config.json; do\n"
		"echo \"$index\" | sed -nE 's,.*/(.+)-[0-9a-f]+/.*,-=//\\1,p'\n"
		"sed -nE 's,.*\"dl\"\\s*:\\s*\"([a-z]+://[^/\"]+).*,-=\\1\\n,p' \"$index\"; done; }",
		NULL);
}

void pinfold_registries_ask_go(struct pinfold_registries *found, const struct pinfold_facts *facts)
{
	pinfold_registries_add_lines(found, facts,
				     "export GOTOOLCHAIN=local\n"
				     "for name in GOPROXY GOPRIVATE GONOSUMDB GOSUMDB; do\n"
				     "echo \"$name=$(go env $name)\"; done\n"
				     "go env GOSUMDB | sed -nE '/\\./s,^([^+ ]+).*,-=//\\1,p'",
				     NULL);
}

void pinfold_registries_clear(struct pinfold_registries *found)
{
	pinfold_strv_clear(&found->hosts);
	pinfold_strv_clear(&found->settings);
	json_decref(found->credentials);
	for (size_t i = 0; i < found->file_count; i++) {
		free(found->files[i].place);
		pinfold_buffer_clear(&found->files[i].content);
	}
	free(found->files);
	free(found->signing_socket);
	pinfold_buffer_clear(&found->npmrc);
}
