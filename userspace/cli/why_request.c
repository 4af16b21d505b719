// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/why_request.h"

#include <ctype.h>

#include "credentials/repositories.h"
#include "git/remote_addresses.h"
#include "proxy/target.h"
#include "rules/credentials.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define SCHEME "https://"

/* The first credential that allows it answers, or else the last of the server's. */
static void judge(const struct pinfold_setup *setup, const struct pinfold_target *target,
		  const struct pinfold_request_line *line, const char *fault,
		  struct pinfold_request_answer *answer)
{
	json_auto_t *remotes = pinfold_remote_addresses_read(&setup->context.facts);
	const json_t *credentials = setup->generation.policy.credentials;
	char *type __free = pinfold_format("application/x-%s-request", basename(line->path->sent));

	for (size_t i = 0;
	     i < json_array_size(credentials) && (!answer->rule || answer->refusal.status); i++) {
		json_auto_t *credential = json_deep_copy(json_array_get(credentials, i));
		struct pinfold_hosts hosts __cleanup(pinfold_hosts_release) = {};

		pinfold_credential_add_hosts(credential, &hosts);
		if (!pinfold_hosts_find(&hosts, &target->host, target->port))
			continue;
		pinfold_repositories_add(credential, remotes);
		pinfold_refusal_clear(&answer->refusal);
		if (fault)
			pinfold_refuse(&answer->refusal, 400, PINFOLD_RULE_MALFORMED, "%s", fault);
		else
			answer->kind = pinfold_limits_judge(credential, line, type,
							    &answer->refusal);
		free(answer->rule);
		answer->rule = pinfold_strdup(answer->refusal.rule ?:
						      pinfold_json_string(credential, "name"));
		answer->refusal.rule = answer->rule;
	}
}

int pinfold_why_request(const struct pinfold_setup *setup, const char *method, const char *url,
			struct pinfold_request_answer *answer, struct pinfold_error *err)
{
	const char *authority = url + (pinfold_text_starts(url, SCHEME) ? strlen(SCHEME) : 0);
	size_t length = strcspn(authority, "/?");
	char *rest __free = pinfold_format("%s%s", authority[length] == '/' ? "" : "/",
					   authority + length);
	char *capitals __free = pinfold_strdup(method);
	struct pinfold_request_path path __request_path = {};
	struct pinfold_target target;
	const char *fault;

	if (strstr(url, "://") && authority == url)
		return pinfold_error_set(err, "a credential's host takes only " SCHEME);
	if (!pinfold_target_parse(&target, (struct pinfold_span){ authority, length }, 443))
		return pinfold_error_set(
			err, "give a method and a URL, such as GET https://example.com/api");
	for (char *at = capitals; *at; at++)
		*at = toupper((unsigned char)*at);
	answer->server = pinfold_strdup(target.text);
	fault = pinfold_request_path_read(&path, rest);
	judge(setup, &target, &(struct pinfold_request_line){ capitals, target.host.name, &path },
	      fault, answer);
	return 0;
}

void pinfold_request_answer_clear(struct pinfold_request_answer *answer)
{
	free(answer->server);
	free(answer->rule);
	pinfold_refusal_clear(&answer->refusal);
}
