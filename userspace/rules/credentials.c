// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/credentials.h"

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

static void amend(json_t *credential, json_t *entry)
{
	const char *key;
	json_t *value;

	json_object_foreach(entry, key, value) {
		json_t *old = json_object_get(credential, key);

		if (old && (!strcmp(key, "hosts") || !strcmp(key, "deny")))
			json_array_extend(old, value);
		else if (strcmp(key, "name"))
			json_object_set(credential, key, value);
	}
}

void pinfold_credentials_add(json_t **list, const json_t *entry)
{
	json_auto_t *copy = pinfold_must(json_deep_copy(entry));
	json_t *credential;
	size_t i;

	json_array_foreach(*list, i, credential)
		if (json_equal(json_object_get(credential, "env"), json_object_get(copy, "env")))
			return amend(credential, copy);
	*list = *list ?: pinfold_must(json_array());
	json_array_append(*list, copy);
}

json_t *pinfold_credential_from_flag(const char *word, const char *rule_name,
				     struct pinfold_error *err)
{
	char *copy __free = pinfold_strdup(word);
	char *rest = copy, *name = strsep(&rest, "=");
	json_auto_t *hosts = pinfold_must(json_array());

	if (!rest || !*name || !pinfold_text_consists_of(name, PINFOLD_ALNUM "_")) {
		pinfold_error_set(err,
				  "--credential takes VARIABLE=HOST, with no $ before the name");
		return NULL;
	}
	for (char *host; (host = strsep(&rest, ","));) {
		const char *fault = pinfold_credential_check_host(host);

		if (fault) {
			pinfold_error_set(err, "--credential has a bad host: %s", fault);
			return NULL;
		}
		json_array_append_new(hosts, pinfold_text_json(host));
	}
	return json_pack("{ss ss sO sb}", "name", rule_name, "env", name, "hosts", hosts,
			 "optional", false);
}

const char *pinfold_credential_check_host(const char *text)
{
	struct pinfold_hosts one __cleanup(pinfold_hosts_release) = {};
	const char *fault = pinfold_hosts_add(&one, "", text);
	uint8_t networks[2][16];

	if (!fault && pinfold_host_rule_networks(one.rules, networks))
		return "a credential needs a host's name, since a label reaches addresses and localhost without the proxy";
	return fault;
}

const char *pinfold_credential_check_request(const char *text)
{
	size_t method = *text == '*' ? 1 : strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
	const char *place = text + method + strspn(text + method, " ");
	const char *path = place + strspn(place, "abcdefghijklmnopqrstuvwxyz.-" PINFOLD_DIGITS);

	if (!method || text[method] != ' ' || *path != '/')
		return "a request is a method in capitals or *, a space and a path, such as \"GET /api/**\"";
	for (; *path; path++)
		if (*path <= ' ' || *path > '~' || strchr("?#", *path))
			return "a path has no query, and is percent-encoded as in a URL";
	return NULL;
}

char *pinfold_credential_place(const json_t *credential)
{
	return pinfold_format("%s %s", pinfold_json_string(credential, "file"),
			      pinfold_json_string(credential, "key"));
}

bool pinfold_credential_goes_anywhere(const json_t *credential)
{
	return json_array_size(json_object_get(credential, "hosts")) ||
	       json_array_size(json_object_get(credential, "url_env")) ||
	       json_object_get(json_object_get(credential, "login"), "server");
}

static bool spells(const struct pinfold_hosts *hosts, const char *text)
{
	for (size_t i = 0; i < hosts->count; i++)
		if (!strcmp(hosts->rules[i].text, text))
			return true;
	return false;
}

void pinfold_credential_add_hosts(const json_t *credential, struct pinfold_hosts *hosts)
{
	pinfold_json_for_each_string(host, json_object_get(credential, "hosts"))
		if (!spells(hosts, host))
			pinfold_hosts_add(hosts, pinfold_json_string(credential, "name"), host);
}
