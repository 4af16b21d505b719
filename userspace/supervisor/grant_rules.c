// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/grant_rules.h"

#include "../../kmod/rights.h"
#include "survey/link_trust.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/text.h"

static const struct {
	enum pinfold_rule_kind rule;
	enum pinfold_op op;
	unsigned int right;
} kinds[] = {
	[PINFOLD_GRANT_READ] = { PINFOLD_RULE_READ, PINFOLD_OP_READ, PINFOLD_RIGHT_READ },
	[PINFOLD_GRANT_WRITE] = { PINFOLD_RULE_WRITE, PINFOLD_OP_WRITE, PINFOLD_RIGHT_WRITE },
	[PINFOLD_GRANT_SOCKET] = { PINFOLD_RULE_SOCKET, PINFOLD_OP_CONNECT, PINFOLD_RIGHT_CONNECT },
	[PINFOLD_GRANT_HOLD] = { PINFOLD_RULE_HOLD, PINFOLD_OP_WRITE, 0 },
};

char *pinfold_grant_name_path(const struct pinfold_generation *generation,
			      const struct pinfold_context *context, const char *path,
			      struct pinfold_error *err)
{
	struct pinfold_strv links __strv = {};
	char *target __free = pinfold_path_resolve(pinfold_anchors_root(context->anchors), path,
						   &links);
	const char *untrusted = pinfold_link_find_untrusted(&context->facts, context->anchors,
							    &generation->book, &links);

	if (!untrusted)
		return pinfold_context_name(context, target);
	pinfold_error_set(err, "not following %s, which an agent could have made; name %s",
			  untrusted, target);
	return NULL;
}

static bool names_host(const struct pinfold_hosts *hosts, const struct pinfold_host_rule *rule)
{
	return pinfold_hosts_find(hosts, &rule->host, rule->first_port ?: 443);
}

static int vet_network(const struct pinfold_policy *policy, uint32_t state,
		       const struct pinfold_host_rule *host, struct pinfold_error *err)
{
	if (state & PINFOLD_STATE_CUT)
		return pinfold_error_set(err, "the label's network was cut");
	if (state & PINFOLD_STATE_TAINTED && policy->narrow &&
	    !(host && names_host(&policy->lasting, host)))
		return pinfold_error_set(
			err, "a watched file was read, so only network.after_taint stays open");
	return 0;
}

int pinfold_grant_vet(const struct pinfold_generation *generation, uint32_t state,
		      const struct pinfold_grant_spec *grant, struct pinfold_error *err)
{
	const struct pinfold_rulebook *book = &generation->book;
	struct pinfold_explanation why;
	enum pinfold_cause cause;

	if (grant->kind == PINFOLD_GRANT_CREDENTIAL) {
		struct pinfold_policy one __cleanup(pinfold_policy_release) = {};
		int failed = pinfold_policy_add_credential(&one, "", grant->target, err);

		for (size_t i = 0; !failed && i < one.hosts.count; i++)
			failed = vet_network(&generation->policy, state, &one.hosts.rules[i], err);
		return failed;
	}
	if (grant->kind == PINFOLD_GRANT_HOST) {
		struct pinfold_hosts one __cleanup(pinfold_hosts_release) = {};
		const char *fault = pinfold_hosts_add(&one, "", grant->target);

		if (fault)
			return pinfold_error_set(err, "bad host '%.300s': %s", grant->target,
						 fault);
		return vet_network(&generation->policy, state, one.rules, err);
	}

	if (strlen(grant->target) >= PINFOLD_PATH_MAX)
		return pinfold_error_set(err, "a path has at most %d bytes", PINFOLD_PATH_MAX - 1);
	if (grant->kind == PINFOLD_GRANT_HOLD)
		return pinfold_policy_check_holding(&generation->policy, err);
	cause = pinfold_rights_judge(pinfold_rulebook_rights(book, grant->target) |
					     kinds[grant->kind].right,
				     kinds[grant->kind].right);
	if (cause <= PINFOLD_CAUSE_GUARD)
		return grant->kind == PINFOLD_GRANT_SOCKET ?
			       vet_network(&generation->policy, state, NULL, err) :
			       0;
	why = pinfold_rulebook_explain(book, kinds[grant->kind].op, cause, grant->target);
	return pinfold_error_set(err, "no grant opens %.500s, because of %s: %s", grant->target,
				 why.rule, why.reason);
}

bool pinfold_grant_is_covered(const struct pinfold_generation *generation,
			      const struct pinfold_grant_spec *grant)
{
	struct pinfold_hosts one __cleanup(pinfold_hosts_release) = {};
	unsigned int rights;

	if (grant->kind == PINFOLD_GRANT_HOST)
		return !pinfold_hosts_add(&one, "", grant->target) &&
		       names_host(&generation->policy.hosts, one.rules);
	/* The rule for a public folder such as /tmp doesn't count: the entry may be private. */
	rights = pinfold_rights_withhold(pinfold_rulebook_rights(&generation->book, grant->target),
					 pinfold_rulebook_second_rights(&generation->book,
									grant->target));
	return !pinfold_rights_judge(rights, kinds[grant->kind].right);
}

void pinfold_grant_add_rule(struct pinfold_generation *next, const struct pinfold_grant_spec *grant)
{
	char *name __free = pinfold_format("allowed:%s", pinfold_grant_name(grant->kind));
	struct pinfold_rule *rule;

	if (grant->kind == PINFOLD_GRANT_CREDENTIAL) {
		pinfold_policy_add_credential(&next->policy, name, grant->target,
					      &(struct pinfold_error){});
		return;
	}
	if (grant->kind == PINFOLD_GRANT_HOST) {
		pinfold_hosts_add(&next->policy.hosts, name, grant->target);
		return;
	}
	rule = pinfold_rulebook_add(&next->book, kinds[grant->kind].rule, name, NULL);
	rule->personal = true;
	pinfold_strv_take(&rule->paths, pinfold_glob_join(grant->target, ""));
}
