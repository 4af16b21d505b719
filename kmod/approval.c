// SPDX-License-Identifier: GPL-2.0-only
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <net/ipv6.h>

#include "approval.h"

static struct pinfold_approval *find(struct pinfold_approvals *approvals, const struct sock *sk,
				     const struct pinfold_peer *peer)
{
	u64 cookie = atomic64_read(&sk->sk_cookie);

	lockdep_assert_held(&approvals->lock);
	for (size_t i = 0; cookie && i < ARRAY_SIZE(approvals->slots); i++) {
		struct pinfold_approval *approval = &approvals->slots[i];

		if (approval->cookie == cookie && approval->peer.port == peer->port &&
		    ipv6_addr_equal(&approval->peer.address, &peer->address))
			return approval;
	}
	return NULL;
}

void pinfold_approval_init(struct pinfold_approvals *approvals)
{
	spin_lock_init(&approvals->lock);
}

void pinfold_approval_add(struct pinfold_approvals *approvals, struct sock *sk,
			  const struct pinfold_peer *peer)
{
	struct pinfold_approval *approval;
	u32 halves[2];

	/* A socket has no cookie until one is asked for, and this is the exported way to ask. */
	sock_diag_save_cookie(sk, halves);

	spin_lock_bh(&approvals->lock);
	approval = find(approvals, sk, peer);
	if (!approval)
		approval = &approvals->slots[approvals->oldest++ % ARRAY_SIZE(approvals->slots)];
	*approval = (struct pinfold_approval){
		.cookie = atomic64_read(&sk->sk_cookie),
		.peer = *peer,
	};
	spin_unlock_bh(&approvals->lock);
}

bool pinfold_approval_exists(struct pinfold_approvals *approvals, const struct sock *sk,
			     const struct pinfold_peer *peer)
{
	bool exists;

	spin_lock_bh(&approvals->lock);
	exists = find(approvals, sk, peer);
	spin_unlock_bh(&approvals->lock);
	return exists;
}

bool pinfold_approval_use(struct pinfold_approvals *approvals, const struct sock *sk,
			  const struct pinfold_peer *peer, u32 isn)
{
	/*
	 * The time of the first SYN. The sequence number isn't enough: a socket that connects
	 * again counts on from its last one, so it can be made to wrap around to it.
	 */
	u32 started = tcp_sk(sk)->retrans_stamp;
	struct pinfold_approval *approval;
	bool covered;

	spin_lock_bh(&approvals->lock);
	approval = find(approvals, sk, peer);
	covered = approval &&
		  (!approval->used || (approval->isn == isn && approval->started == started));
	if (covered) {
		approval->used = true;
		approval->isn = isn;
		approval->started = started;
	}
	spin_unlock_bh(&approvals->lock);
	return covered;
}
