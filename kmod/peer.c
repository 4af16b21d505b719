// SPDX-License-Identifier: GPL-2.0-only
#include <linux/in.h>

#include "label.h"
#include "peer.h"

static int find_rules(const struct pinfold_policy *policy, const struct pinfold_peer *peer)
{
	return pinfold_dfa_find_address(&policy->dfa, peer->address.s6_addr, peer->port,
					peer->protocol == IPPROTO_TCP);
}

enum pinfold_cause pinfold_peer_judge_state(const struct pinfold_policy *policy, bool lasting)
{
	if (atomic_read(&policy->label->state) & PINFOLD_STATE_CUT)
		return PINFOLD_CAUSE_CUT;
	return pinfold_label_narrowed(policy) && !lasting ? PINFOLD_CAUSE_TAINTED :
							    PINFOLD_CAUSE_NONE;
}

/* After a taint nothing is merely closed, so nothing more can be approved. */
static enum pinfold_cause judge(const struct pinfold_policy *policy, int rules)
{
	if (rules < 0)
		return pinfold_peer_judge_state(policy, false) ?: PINFOLD_CAUSE_CLOSED;
	return pinfold_peer_judge_state(policy, rules & PINFOLD_ADDRESS_LASTING);
}

enum pinfold_cause pinfold_peer_judge_rules(const struct pinfold_policy *policy,
					    const struct pinfold_peer *peer)
{
	return judge(policy, find_rules(policy, peer));
}

bool pinfold_peer_judge(const struct pinfold_policy *policy, struct pinfold_request *request,
			struct net *net, bool local)
{
	enum pinfold_holder holder = PINFOLD_HOLDER_FOREIGN;
	enum pinfold_cause cause;
	int rules;

	if (local)
		holder = pinfold_port_holder(policy->label, net, &request->peer);
	if (holder == PINFOLD_HOLDER_OWN) {
		request->flags |= PINFOLD_RECORD_OWN;
		request->notable = true;
		return true;
	}

	rules = find_rules(policy, &request->peer);
	cause = judge(policy, rules);
	if (cause && holder == PINFOLD_HOLDER_NOBODY)
		return !pinfold_policy_denies(policy, cause);
	pinfold_request_raise(request, cause);
	request->notable = rules < 0 || !(rules & PINFOLD_ADDRESS_PROXY);
	return true;
}
