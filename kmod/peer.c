// SPDX-License-Identifier: GPL-2.0-only
#include <linux/in.h>

#include "label.h"
#include "peer.h"

static int find_rules(const struct pinfold_policy *policy, const struct pinfold_peer *peer)
{
	return pinfold_dfa_find_address(&policy->dfa, peer->address.s6_addr, peer->port,
					peer->protocol == IPPROTO_TCP);
}

/* After a taint the cause is TAINTED and not CLOSED, so nothing more can be approved. */
static enum pinfold_cause judge(const struct pinfold_policy *policy, int rules)
{
	if (rules < 0)
		return pinfold_label_judge_network(policy, false) ?: PINFOLD_CAUSE_CLOSED;
	return pinfold_label_judge_network(policy, rules & PINFOLD_ADDRESS_LASTING);
}

enum pinfold_cause pinfold_peer_judge_rules(const struct pinfold_policy *policy,
					    const struct pinfold_peer *peer)
{
	return judge(policy, find_rules(policy, peer));
}

bool pinfold_peer_judge(const struct pinfold_policy *policy, struct pinfold_attempt *attempt,
			struct net *net, bool local)
{
	enum pinfold_receiver receiver = PINFOLD_RECEIVER_FOREIGN;
	enum pinfold_cause cause;
	int rules;

	if (local)
		receiver = pinfold_port_receiver(policy->label, net, &attempt->peer);
	if (receiver == PINFOLD_RECEIVER_OWN) {
		attempt->flags |= PINFOLD_RECORD_OWN;
		return true;
	}

	rules = find_rules(policy, &attempt->peer);
	cause = judge(policy, rules);
	if (cause && receiver == PINFOLD_RECEIVER_NOBODY) {
		attempt->unserved = true;
		return !pinfold_policy_denies(policy, cause);
	}
	pinfold_attempt_raise(attempt, cause);
	attempt->proxied = rules >= 0 && rules & PINFOLD_ADDRESS_PROXY;
	return true;
}
