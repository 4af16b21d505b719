// SPDX-License-Identifier: GPL-2.0-only
#include <net/inet_hashtables.h>
#include <net/tcp.h>

#include "compat.h"
#include "label.h"
#include "reset.h"

static struct sock *hold_next(const struct pinfold_label *label, struct inet_hashinfo *tables,
			      unsigned int slot)
{
	struct sock *sk, *found = NULL;
	struct hlist_nulls_node *node;

	if (hlist_nulls_empty(&tables->ehash[slot].chain))
		return NULL;
	rcu_read_lock();
	spin_lock_bh(inet_ehash_lockp(tables, slot));
	sk_nulls_for_each(sk, node, &tables->ehash[slot].chain) {
		if (sk_fullsock(sk) && pinfold_sock_label(sk) == label &&
		    refcount_inc_not_zero(&sk->sk_refcnt)) {
			found = sk;
			break;
		}
	}
	spin_unlock_bh(inet_ehash_lockp(tables, slot));
	rcu_read_unlock();
	return found;
}

static void abort_in(const struct pinfold_label *label, struct inet_hashinfo *tables)
{
	struct sock *sk;

	for (unsigned int slot = 0; slot <= tables->ehash_mask; slot++) {
		/* An aborted socket leaves its chain. */
		while ((sk = hold_next(label, tables, slot))) {
			tcp_abort(sk, ECONNABORTED);
			sock_gen_put(sk);
			cond_resched();
		}
	}
}

void pinfold_reset_connections(const struct pinfold_label *label)
{
	struct inet_hashinfo *shared = init_net.ipv4.tcp_death_row.hashinfo;
	struct net *net;

	abort_in(label, shared);

	/* With tcp_child_ehash_entries set, a network namespace has tables of its own. */
	down_read(&net_rwsem);
	for_each_net(net)
		if (net->ipv4.tcp_death_row.hashinfo != shared)
			abort_in(label, net->ipv4.tcp_death_row.hashinfo);
	up_read(&net_rwsem);
}
