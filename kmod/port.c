// SPDX-License-Identifier: GPL-2.0-only
#include <net/inet_hashtables.h>
#include <net/ipv6.h>
#include <net/tcp.h>

#include "compat.h"
#include "label.h"
#include "port.h"

static bool could_receive(const struct sock *sk, const struct net *net,
			  const struct pinfold_peer *peer)
{
	const struct in6_addr *address = &peer->address;

	if (sk->sk_num != peer->port || !net_eq(sock_net(sk), net))
		return false;
	if (ipv6_addr_v4mapped(address))
		return !ipv6_only_sock(sk) &&
		       (!sk->sk_rcv_saddr || sk->sk_rcv_saddr == address->s6_addr32[3]);
	return sk->sk_family == AF_INET6 && (ipv6_addr_any(&sk->sk_v6_rcv_saddr) ||
					     ipv6_addr_equal(&sk->sk_v6_rcv_saddr, address));
}

static enum pinfold_holder holder_of(const struct pinfold_label *label, const struct sock *sk,
				     const struct net *net, const struct pinfold_peer *peer)
{
	if (!could_receive(sk, net, peer))
		return PINFOLD_HOLDER_NOBODY;
	return sk_fullsock(sk) && pinfold_sock_label(sk) == label ? PINFOLD_HOLDER_OWN :
								    PINFOLD_HOLDER_FOREIGN;
}

static enum pinfold_holder tcp_holder(const struct pinfold_label *label, struct net *net,
				      const struct pinfold_peer *peer,
				      const struct in6_addr *bound_to)
{
	struct inet_hashinfo *tables = net->ipv4.tcp_death_row.hashinfo;
	u32 slot = ipv6_portaddr_hash(net, bound_to, peer->port) & tables->lhash2_mask;
	struct hlist_nulls_node *node;
	enum pinfold_holder holder;
	struct sock *sk;

	/* A socket that stops listening can carry the walk off onto another chain. */
	do {
		holder = PINFOLD_HOLDER_NOBODY;
		sk_nulls_for_each_rcu(sk, node, &tables->lhash2[slot].nulls_head)
			holder = max(holder, holder_of(label, sk, net, peer));
	} while (get_nulls_value(node) != slot + LISTENING_NULLS_BASE);
	return holder;
}

static enum pinfold_holder udp_holder(const struct pinfold_label *label, struct net *net,
				      const struct pinfold_peer *peer)
{
	struct udp_hslot *slot = udp_hashslot(pinfold_udp_table(net), net, peer->port);
	enum pinfold_holder holder = PINFOLD_HOLDER_NOBODY;
	struct sock *sk;

	spin_lock_bh(&slot->lock);
	sk_for_each(sk, &slot->head)
		holder = max(holder, holder_of(label, sk, net, peer));
	spin_unlock_bh(&slot->lock);
	return holder;
}

enum pinfold_holder pinfold_port_holder(const struct pinfold_label *label, struct net *net,
					const struct pinfold_peer *peer)
{
	static const struct in6_addr any;

	if (peer->protocol == IPPROTO_UDP)
		return udp_holder(label, net, peer);
	return max(tcp_holder(label, net, peer, &peer->address),
		   tcp_holder(label, net, peer, &any));
}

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

void pinfold_port_abort_all(const struct pinfold_label *label)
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
