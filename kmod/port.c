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

static enum pinfold_receiver receiver_of(const struct pinfold_label *label, const struct sock *sk,
					 const struct net *net, const struct pinfold_peer *peer)
{
	if (!could_receive(sk, net, peer))
		return PINFOLD_RECEIVER_NOBODY;
	return sk_fullsock(sk) && pinfold_sock_label(sk) == label ? PINFOLD_RECEIVER_OWN :
								    PINFOLD_RECEIVER_FOREIGN;
}

static enum pinfold_receiver tcp_receiver(const struct pinfold_label *label, struct net *net,
					  const struct pinfold_peer *peer,
					  const struct in6_addr *bound_to)
{
	struct inet_hashinfo *tables = net->ipv4.tcp_death_row.hashinfo;
	u32 slot = ipv6_portaddr_hash(net, bound_to, peer->port) & tables->lhash2_mask;
	struct hlist_nulls_node *node;
	enum pinfold_receiver receiver;
	struct sock *sk;

	/* A socket that stops listening can carry the walk off onto another chain. */
	do {
		receiver = PINFOLD_RECEIVER_NOBODY;
		sk_nulls_for_each_rcu(sk, node, &tables->lhash2[slot].nulls_head)
			receiver = max(receiver, receiver_of(label, sk, net, peer));
	} while (get_nulls_value(node) != slot + LISTENING_NULLS_BASE);
	return receiver;
}

static enum pinfold_receiver udp_receiver(const struct pinfold_label *label, struct net *net,
					  const struct pinfold_peer *peer)
{
	struct udp_hslot *slot = udp_hashslot(pinfold_udp_table(net), net, peer->port);
	enum pinfold_receiver receiver = PINFOLD_RECEIVER_NOBODY;
	struct sock *sk;

	spin_lock_bh(&slot->lock);
	sk_for_each(sk, &slot->head)
		receiver = max(receiver, receiver_of(label, sk, net, peer));
	spin_unlock_bh(&slot->lock);
	return receiver;
}

enum pinfold_receiver pinfold_port_receiver(const struct pinfold_label *label, struct net *net,
					    const struct pinfold_peer *peer)
{
	static const struct in6_addr any;

	if (peer->protocol == IPPROTO_UDP)
		return udp_receiver(label, net, peer);
	return max(tcp_receiver(label, net, peer, &peer->address),
		   tcp_receiver(label, net, peer, &any));
}
