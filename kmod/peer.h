/* SPDX-License-Identifier: GPL-2.0-only */
/* What stands against reaching an IP peer. The socket and packet hooks both ask here. */
#ifndef PINFOLD_PEER_H
#define PINFOLD_PEER_H

#include "port.h"
#include "request.h"

/* By the address rules alone, and the label's state. */
enum pinfold_cause pinfold_peer_judge_rules(const struct pinfold_policy *policy,
					    const struct pinfold_peer *peer);

/* What a cut or a taint has against something that the policy grants. */
enum pinfold_cause pinfold_peer_judge_state(const struct pinfold_policy *policy, bool lasting);

/*
 * Fills in the cause of a request to reach its peer, and whether it is notable.
 * Returns false if nobody listens there and the call should fail as it would
 * unconfined, with no record. Letting it run would race with a server's start.
 */
bool pinfold_peer_judge(const struct pinfold_policy *policy, struct pinfold_request *request,
			struct net *net, bool local);

#endif
