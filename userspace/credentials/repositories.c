// SPDX-License-Identifier: GPL-2.0-or-later
#include "credentials/repositories.h"

#include "rules/credentials.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

/* A forge may serve SSH on another port, or under a name such as ssh.github.com. */
static bool is_on(const json_t *remote, const struct pinfold_hosts *hosts)
{
	const char *name = pinfold_json_string(remote, "host");

	for (size_t i = 0; i < hosts->count; i++) {
		char *domain __free = pinfold_format(".%s", hosts->rules[i].host.name);

		if (!strcmp(name, domain + 1) || pinfold_text_ends(name, domain))
			return true;
	}
	return false;
}

/* With no @name, the first remote on those hosts. */
static json_t *find(const json_t *remotes, const struct pinfold_hosts *hosts, const char *name)
{
	json_t *remote;
	size_t i;

	json_array_foreach(remotes, i, remote)
		if (is_on(remote, hosts) &&
		    (!name || !strcmp(pinfold_json_string(remote, "name"), name)))
			return json_object_get(remote, "path");
	return NULL;
}

void pinfold_repositories_add(json_t *credential, const json_t *remotes)
{
	struct pinfold_hosts hosts __cleanup(pinfold_hosts_release) = {};
	json_auto_t *pushable = json_array(), *own = json_array();
	json_t *named = json_object_get(credential, "repositories"), *origin;
	bool has_workspace = !named;

	pinfold_credential_add_hosts(credential, &hosts);
	origin = find(remotes, &hosts, "origin") ?: find(remotes, &hosts, NULL);
	pinfold_json_for_each_string(repository, named) {
		if (!strcmp(repository, PINFOLD_REPO_VARIABLE))
			has_workspace = true;
		else
			json_array_append_new(pushable,
					      json_stringn(repository,
							   strlen(repository) -
								   (pinfold_text_ends(repository,
										      ".git") ?
									    strlen(".git") :
									    0)));
	}
	if (has_workspace) {
		json_array_insert(pushable, 0, origin);
		json_array_append(own, find(remotes, &hosts, "upstream"));
	}
	json_array_extend(own, pushable);
	json_object_set(credential, "own", own);
	if (named || origin)
		json_object_set(credential, "pushable", pushable);
}

bool pinfold_repositories_matter(const json_t *credential, const struct pinfold_policy *policy)
{
	struct pinfold_hosts hosts __cleanup(pinfold_hosts_release) = {};
	const struct pinfold_host_rule *rule;

	pinfold_credential_add_hosts(credential, &hosts);
	if (!hosts.count)
		return false;
	rule = pinfold_hosts_find(&policy->hosts, &hosts.rules->host,
				  hosts.rules->first_port ?: 443);
	return !rule || !rule->model;
}
