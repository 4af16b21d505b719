// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/vault.h"

#include <sys/stat.h>

#include "credentials/login_file.h"
#include "rules/credentials.h"
#include "util/alloc.h"
#include "util/json.h"

static void drop_credentials(struct pinfold_vault *vault)
{
	for (size_t i = 0; i < json_array_size(vault->credentials); i++)
		pinfold_hosts_release(&vault->hosts[i]);
	free(vault->hosts);
	json_decref(vault->credentials);
	json_decref(vault->passed);
}

static bool has_same(const json_t *one, const json_t *other, const char *key)
{
	return json_equal(json_object_get(one, key), json_object_get(other, key));
}

static void name_value(const json_t *credentials, json_t *credential)
{
	char *name __free = pinfold_strdup(pinfold_json_string(credential, "env"));
	json_t *first;
	size_t i;

	json_array_foreach(credentials, i, first) {
		if (*name || !json_object_get(first, "key") || json_object_get(first, "env") ||
		    !has_same(first, credential, "file") || !has_same(first, credential, "value"))
			continue;
		free(name);
		name = pinfold_credential_place(first);
	}
	json_object_set_new(credential, "secrets",
			    json_pack("{sO}", name, json_object_get(credential, "value")));
}

void pinfold_vault_set(struct pinfold_vault *vault, const struct pinfold_policy *policy,
		       json_t *credentials, json_t *passed)
{
	drop_credentials(vault);
	vault->policy = policy;
	vault->credentials = json_incref(credentials);
	vault->passed = json_incref(passed);
	vault->known = vault->known ?: pinfold_must(json_object());
	vault->hosts = pinfold_alloc(json_array_size(credentials) + 1, sizeof(*vault->hosts));
	for (size_t i = 0; i < json_array_size(credentials); i++) {
		json_t *credential = json_array_get(credentials, i);

		pinfold_credential_add_hosts(credential, &vault->hosts[i]);
		if (!json_object_get(credential, "login"))
			name_value(credentials, credential);
	}
}

void pinfold_vault_clear(struct pinfold_vault *vault)
{
	drop_credentials(vault);
	json_decref(vault->known);
	*vault = (struct pinfold_vault){};
}

json_t *pinfold_vault_find(const struct pinfold_vault *vault, const struct pinfold_host *host,
			   uint16_t port)
{
	json_t *found = NULL, *credential;
	size_t i;

	json_array_foreach(vault->credentials, i, credential) {
		if (!pinfold_hosts_find(&vault->hosts[i], host, port))
			continue;
		found = found ?: pinfold_must(json_array());
		json_array_append(found, credential);
	}
	return found;
}

void pinfold_vault_take_login(json_t *credential, json_t *content)
{
	const json_t *login = json_object_get(credential, "login");
	json_t *secrets = pinfold_must(json_object());

	for (const char *const *kind = pinfold_login_secrets; *kind; kind++)
		json_object_set_new(secrets, pinfold_login_secret_name(login, *kind),
				    json_string(pinfold_login_secret(login, content, *kind)));
	json_object_set_new(credential, "secrets", secrets);
}

static void follow_file(json_t *credential, const json_t *login)
{
	const char *path = pinfold_json_string(login, "file");
	json_auto_t *version = NULL, *content = NULL;
	struct stat file;

	if (stat(path, &file)) {
		json_object_del(credential, "version");
		return pinfold_vault_take_login(credential, NULL);
	}
	version = json_pack("[IIII]", (json_int_t)file.st_ino, (json_int_t)file.st_size,
			    (json_int_t)file.st_mtim.tv_sec, (json_int_t)file.st_mtim.tv_nsec);
	if (json_equal(version, json_object_get(credential, "version")))
		return;
	/* Some agents save in place, so a file that doesn't parse may be half written. */
	content = pinfold_login_load(path);
	if (!content)
		return;
	json_object_set(credential, "version", version);
	pinfold_vault_take_login(credential, content);
}

json_t *pinfold_vault_secrets(json_t *credential)
{
	const json_t *login = json_object_get(credential, "login");

	if (login)
		follow_file(credential, login);
	return json_object_get(credential, "secrets");
}
