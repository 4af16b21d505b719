// SPDX-License-Identifier: GPL-2.0-only
/*
 * IP packets, by the label of their socket. No system call can bypass this.
 * It runs in softirq context too, so nothing here depends on the current task.
 */
#include <linux/netfilter.h>
#include <linux/netfilter_ipv4.h>
#include <linux/netfilter_ipv6.h>
#include <net/ip.h>
#include <net/ipv6.h>
#include <net/tcp.h>

#include "decide.h"
#include "hook.h"
#include "label.h"
#include "packet.h"
#include "peer.h"

struct packet {
	struct pinfold_peer peer;
	u16 own_port;
	u32 seq; /* of a TCP segment */
	bool opens; /* a TCP connection */
};

/* False unless it is plain TCP or UDP. Options and routing headers can hide the destination. */
static bool parse(const struct sk_buff *skb, bool outbound, struct packet *packet)
{
	int offset = skb_network_offset(skb);
	const struct tcphdr *header;
	struct tcphdr copy;
	bool plain = true;

	*packet = (struct packet){};
	if (ip_hdr(skb)->version == 4) {
		const struct iphdr *ip = ip_hdr(skb);

		ipv6_addr_set_v4mapped(outbound ? ip->daddr : ip->saddr, &packet->peer.address);
		packet->peer.protocol = ip->protocol;
		offset += ip_hdrlen(skb);
		plain = ip_hdrlen(skb) == sizeof(*ip);
	} else {
		const struct ipv6hdr *ip = ipv6_hdr(skb);

		packet->peer.address = outbound ? ip->daddr : ip->saddr;
		packet->peer.protocol = ip->nexthdr;
		offset += sizeof(*ip);
	}
	if (packet->peer.protocol != IPPROTO_TCP && packet->peer.protocol != IPPROTO_UDP)
		return false;

	/* UDP has its ports in the same place. */
	header = skb_header_pointer(skb, offset,
				    packet->peer.protocol == IPPROTO_TCP ? sizeof(struct tcphdr) :
									   sizeof(struct udphdr),
				    &copy);
	if (!header)
		return false;
	packet->peer.port = ntohs(outbound ? header->dest : header->source);
	packet->own_port = ntohs(outbound ? header->source : header->dest);
	if (packet->peer.protocol == IPPROTO_TCP) {
		packet->seq = ntohl(header->seq);
		packet->opens = header->syn && !header->ack;
	}
	return plain;
}

/* Such as the control sockets of a new network namespace. An MPTCP subflow is the label's. */
static bool is_kernels_own(const struct sock *sk)
{
	return sk->sk_kern_sock && !(sk_is_tcp(sk) && sk_is_mptcp(sk));
}

/* IPsec sends a packet through again, after it was judged in the clear. */
static bool is_encrypted(const struct sk_buff *skb)
{
	if (ip_hdr(skb)->version == 4)
		return IPCB(skb)->flags & IPSKB_XFRM_TRANSFORMED;
	return IP6CB(skb)->flags & IP6SKB_XFRM_TRANSFORMED;
}

/* Decides as usual, but leaves one record for a run of packets. */
static int decide_flow(const struct pinfold_policy *policy, struct pinfold_attempt *attempt,
		       const struct packet *packet)
{
	struct pinfold_flows *flows = &policy->label->flows;

	if (pinfold_flow_recall(flows, PINFOLD_FLOW_RECORDED, &packet->peer, packet->own_port))
		return pinfold_policy_denies(policy, attempt->cause) ? -EACCES : 0;
	pinfold_flow_remember(flows, PINFOLD_FLOW_RECORDED, &packet->peer, packet->own_port);
	return pinfold_decide(policy, attempt);
}

/* After any other error, TCP would retry for minutes. */
#define REFUSE NF_DROP_ERR(-ECONNREFUSED)

static unsigned int send_syn(const struct pinfold_policy *policy, struct pinfold_attempt *attempt,
			     const struct packet *packet, struct sock *sk, bool local)
{
	if (!pinfold_peer_judge(policy, attempt, sock_net(sk), local))
		return REFUSE;
	/* The approved connect() has been recorded already. */
	if (attempt->cause == PINFOLD_CAUSE_CLOSED &&
	    pinfold_approval_use(&policy->label->approvals, sk, &packet->peer, packet->seq))
		return NF_ACCEPT;

	/* connect() has made the record, but TCP Fast Open connects without it. */
	if (!pinfold_policy_denies(policy, attempt->cause) && !tcp_sk(sk)->fastopen_req)
		return NF_ACCEPT;
	return pinfold_decide(policy, attempt) ? REFUSE : NF_ACCEPT;
}

/* Whether a local connection is one that the label made to an outside server. */
static bool is_client_of_outsider(const struct pinfold_policy *policy, struct net *net,
				  const struct pinfold_peer *peer)
{
	switch (pinfold_port_receiver(policy->label, net, peer)) {
	case PINFOLD_RECEIVER_OWN:
		return false;
	case PINFOLD_RECEIVER_FOREIGN:
		return true;
	default:
		/* A server may stop listening once it has its client. */
		return pinfold_dfa_find_address(&policy->dfa, peer->address.s6_addr, peer->port,
						true) >= 0;
	}
}

/* A connection is judged as it opens, and again only once the label has been narrowed. */
static unsigned int send_segment(const struct pinfold_policy *policy,
				 struct pinfold_attempt *attempt, const struct packet *packet,
				 struct net *net, bool local)
{
	if (likely(!pinfold_label_narrowed(policy)))
		return NF_ACCEPT;
	pinfold_attempt_raise(attempt, pinfold_peer_judge_rules(policy, &packet->peer));
	if (!attempt->cause || (local && !is_client_of_outsider(policy, net, &packet->peer)))
		return NF_ACCEPT;
	return decide_flow(policy, attempt, packet) ? NF_DROP : NF_ACCEPT;
}

static unsigned int send_datagram(const struct pinfold_policy *policy,
				  struct pinfold_attempt *attempt, const struct packet *packet,
				  struct sock *sk, struct sk_buff *skb, bool local)
{
	if (!pinfold_peer_judge(policy, attempt, sock_net(sk), local)) {
		/* As without a label, only a connected socket gets ECONNREFUSED. */
		if (sk->sk_state == TCP_ESTABLISHED)
			return REFUSE;
		consume_skb(skb);
		return NF_STOLEN;
	}
	if (attempt->cause == PINFOLD_CAUSE_CLOSED && local &&
	    pinfold_flow_recall(&policy->label->flows, PINFOLD_FLOW_CLIENT, &packet->peer,
				packet->own_port))
		return NF_ACCEPT;
	if (pinfold_policy_denies(policy, attempt->cause))
		return pinfold_decide(policy, attempt) ? NF_DROP : NF_ACCEPT;
	return decide_flow(policy, attempt, packet) ? NF_DROP : NF_ACCEPT;
}

static noinline unsigned int send_packet(struct pinfold_label *label, struct sock *sk,
					 struct sk_buff *skb)
{
	const struct pinfold_policy *policy = rcu_dereference(label->policy);
	struct pinfold_attempt attempt = { .op = PINFOLD_OP_CONNECT };
	bool local = skb_dst(skb)->dev->flags & IFF_LOOPBACK, plain;
	struct packet packet;

	if (is_kernels_own(sk) || is_encrypted(skb))
		return NF_ACCEPT;

	plain = parse(skb, true, &packet) && sk->sk_type != SOCK_RAW &&
		packet.peer.protocol == sk->sk_protocol;
	attempt.peer = packet.peer;
	if (!plain) {
		pinfold_attempt_raise(&attempt, PINFOLD_CAUSE_UNSUPPORTED);
		pinfold_attempt_raise(&attempt, pinfold_label_judge_network(policy, false));
		if (!decide_flow(policy, &attempt, &packet))
			return NF_ACCEPT;
		return sk->sk_state == TCP_SYN_SENT ? REFUSE : NF_DROP;
	}
	if (packet.peer.protocol == IPPROTO_UDP)
		return send_datagram(policy, &attempt, &packet, sk, skb, local);
	if (packet.opens)
		return send_syn(policy, &attempt, &packet, sk, local);
	return send_segment(policy, &attempt, &packet, sock_net(sk), local);
}

static unsigned int on_local_out(void *unused, struct sk_buff *skb,
				 const struct nf_hook_state *state)
{
	struct sock *sk = state->sk;
	struct pinfold_label *label;

	/* A packet without a full socket carries no data: it is a SYN-ACK or a last ACK. */
	if (!sk || !sk_fullsock(sk))
		return NF_ACCEPT;
	label = pinfold_sock_label(sk);
	return label ? send_packet(label, sk, skb) : NF_ACCEPT;
}

/* Lets the label answer a datagram from a program outside. */
static void note_client(const struct pinfold_policy *policy, struct net *net,
			const struct packet *packet)
{
	struct pinfold_label *label = policy->label;

	/* From a privileged port, it is a server's late reply to an earlier socket. */
	if (packet->peer.port >= PROT_SOCK &&
	    pinfold_peer_judge_rules(policy, &packet->peer) == PINFOLD_CAUSE_CLOSED &&
	    pinfold_port_receiver(label, net, &packet->peer) == PINFOLD_RECEIVER_FOREIGN)
		pinfold_flow_remember(&label->flows, PINFOLD_FLOW_CLIENT, &packet->peer,
				      packet->own_port);
}

PINFOLD_SOCKET_HOOK(2, security_sock_rcv_skb, struct sock *, sk, struct sk_buff *, skb)
{
	struct pinfold_attempt attempt = { .op = PINFOLD_OP_ACCEPT,
					   .cause = PINFOLD_CAUSE_OUTSIDE };
	bool udp = sk->sk_protocol == IPPROTO_UDP, plain;
	struct packet packet;

	if (is_kernels_own(sk) || sk->sk_type == SOCK_RAW || (!udp && sk->sk_state != TCP_LISTEN))
		return 0;
	plain = parse(skb, false, &packet);
	if (skb->skb_iif == LOOPBACK_IFINDEX) {
		if (udp && plain)
			note_client(policy, sock_net(sk), &packet);
		return 0;
	}

	/* Other machines may answer the label's datagrams, but may not contact it first. */
	if (udp && plain && !pinfold_peer_judge_rules(policy, &packet.peer))
		return 0;
	pinfold_attempt_raise(&attempt, pinfold_label_judge_network(policy, true));
	attempt.peer = packet.peer;
	attempt.detail = sk->sk_num;
	/* Anyone on the network can cause these, so they must not crowd out the label's own. */
	attempt.flags = PINFOLD_RECORD_QUIET;
	return decide_flow(policy, &attempt, &packet);
}

const struct pinfold_hook *const pinfold_packet_hooks[] = {
	&security_sock_rcv_skb_hook,
	NULL,
};

/* Last, so that the address judged is the one that the packet goes to after any NAT. */
static const struct nf_hook_ops netfilter_hooks[] = {
	{
		.hook = on_local_out,
		.pf = NFPROTO_IPV4,
		.hooknum = NF_INET_LOCAL_OUT,
		.priority = NF_IP_PRI_LAST,
	},
	{
		.hook = on_local_out,
		.pf = NFPROTO_IPV6,
		.hooknum = NF_INET_LOCAL_OUT,
		.priority = NF_IP6_PRI_LAST,
	},
};

static int __net_init enter_namespace(struct net *net)
{
	return nf_register_net_hooks(net, netfilter_hooks, ARRAY_SIZE(netfilter_hooks));
}

static void __net_exit leave_namespace(struct net *net)
{
	nf_unregister_net_hooks(net, netfilter_hooks, ARRAY_SIZE(netfilter_hooks));
}

static struct pernet_operations namespace_ops = {
	.init = enter_namespace,
	.exit = leave_namespace,
};

int __init pinfold_packet_init(void)
{
	return register_pernet_subsys(&namespace_ops);
}

void pinfold_packet_exit(void)
{
	unregister_pernet_subsys(&namespace_ops);
}
