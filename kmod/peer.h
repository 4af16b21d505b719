/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges traffic to an IP peer, for both the socket hooks and the packet hooks. */
#ifndef PINFOLD_PEER_H
#define PINFOLD_PEER_H

#include "attempt.h"
#include "port.h"

/* By the address rules alone, and the label's state. */
enum pinfold_cause pinfold_peer_judge_rules(const struct pinfold_policy *policy,
					    const struct pinfold_peer *peer);

/*
 * Raises the cause of an attempt to reach its peer, and notes what kind of peer it is.
 * Returns false if nobody listens there and the call should fail as it would
 * unconfined, with no record. Letting it run would race with a server's start.
 */
bool pinfold_peer_judge(const struct pinfold_policy *policy, struct pinfold_attempt *attempt,
			struct net *net, bool local);

#endif
