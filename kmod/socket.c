// SPDX-License-Identifier: GPL-2.0-only
/* Socket calls. They give a clean error and name the process; packet.c backs them up. */
#include <linux/un.h>
#include <net/addrconf.h>
#include <net/af_unix.h>
#include <net/ipv6.h>
#include <net/route.h>

#include "access.h"
#include "connection.h"
#include "decide.h"
#include "hook.h"
#include "label.h"
#include "peer.h"

static bool is_supported(int family, int type, int protocol)
{
	switch (family) {
	case AF_UNIX:
		return true;
	case AF_INET:
	case AF_INET6:
		if (type == SOCK_STREAM)
			return !protocol || protocol == IPPROTO_TCP;
		return type == SOCK_DGRAM && (!protocol || protocol == IPPROTO_UDP);
	case AF_NETLINK:
		return protocol == NETLINK_ROUTE || protocol == NETLINK_SOCK_DIAG ||
		       protocol == NETLINK_KOBJECT_UEVENT;
	}
	return false;
}

PINFOLD_HOOK(4, security_socket_create, int, family, int, type, int, protocol, int, kern)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_SOCKET,
		.cause = pinfold_label_judge_network(policy, false) ?: PINFOLD_CAUSE_UNSUPPORTED,
		.detail = family << 16 | type,
		.peer.port = protocol,
	};

	if (kern || is_supported(family, type, protocol))
		return 0;
	/* Libraries probe for these, and fall back if they fail. */
	if (protocol == IPPROTO_MPTCP || family == AF_ALG ||
	    (family == AF_NETLINK && protocol == NETLINK_AUDIT))
		attempt.flags = PINFOLD_RECORD_QUIET;
	return pinfold_decide(policy, &attempt);
}

/* False for anything but TCP or UDP, and for an address that the call itself will refuse. */
static bool read_peer(const struct sock *sk, const struct sockaddr *address, int len,
		      struct pinfold_peer *peer)
{
	const struct sockaddr_in6 *v6 = (const void *)address;
	const struct sockaddr_in *v4 = (const void *)address;

	if ((sk->sk_family != AF_INET && sk->sk_family != AF_INET6) || sk->sk_type == SOCK_RAW ||
	    (sk->sk_protocol != IPPROTO_TCP && sk->sk_protocol != IPPROTO_UDP))
		return false;
	if (len >= (int)sizeof(*v4) && address->sa_family == AF_INET)
		ipv6_addr_set_v4mapped(v4->sin_addr.s_addr, &peer->address);
	else if (len >= SIN6_LEN_RFC2133 && address->sa_family == AF_INET6)
		peer->address = v6->sin6_addr;
	else
		return false;
	peer->port = ntohs(v4->sin_port);
	peer->protocol = sk->sk_protocol;
	return true;
}

/* Also turns "any address" into the loopback address that it stands for in a connect(). */
static bool resolve_local(struct net *net, struct in6_addr *address)
{
	if (ipv6_addr_v4mapped(address)) {
		if (!address->s6_addr32[3])
			address->s6_addr32[3] = htonl(INADDR_LOOPBACK);
		return inet_addr_type(net, address->s6_addr32[3]) == RTN_LOCAL;
	}
	if (ipv6_addr_any(address))
		address->s6_addr32[3] = htonl(1);
	return ipv6_addr_loopback(address) || ipv6_chk_addr(net, address, NULL, 0);
}

PINFOLD_HOOK(3, security_socket_connect, struct socket *, socket, struct sockaddr *, address, int,
	     len)
{
	struct pinfold_attempt attempt = { .op = PINFOLD_OP_CONNECT };
	struct pinfold_label *label = policy->label;
	struct sock *sk = socket->sk;
	struct net *net = sock_net(sk);
	int error;

	if (!read_peer(sk, address, len, &attempt.peer))
		return 0;
	/* This sends nothing, and resolvers do it just to rank addresses. Datagrams are judged. */
	if (sk->sk_protocol == IPPROTO_UDP && pinfold_sock_label(sk) == label)
		return 0;

	if (!pinfold_peer_judge(policy, &attempt, net, resolve_local(net, &attempt.peer.address)))
		return -ECONNREFUSED;
	/* Programs call again to learn how a connection stands. That needs no second question. */
	if (attempt.cause == PINFOLD_CAUSE_CLOSED && READ_ONCE(sk->sk_state) != TCP_CLOSE &&
	    pinfold_approval_exists(&label->approvals, sk, &attempt.peer))
		return 0;
	attempt.may_wait = sk->sk_protocol == IPPROTO_TCP;
	error = pinfold_decide(policy, &attempt);
	if (!error && attempt.flags & PINFOLD_RECORD_ANSWERED)
		pinfold_approval_add(&label->approvals, sk, &attempt.peer);
	return error;
}

static bool is_taken(const struct pinfold_label *label, const struct sock *sk,
		     struct pinfold_peer local)
{
	if (pinfold_port_receiver(label, sock_net(sk), &local) == PINFOLD_RECEIVER_FOREIGN)
		return true;
	if (!ipv6_addr_any(&local.address))
		return false;

	/* Binding to :: also covers 0.0.0.0. */
	ipv6_addr_set_v4mapped(htonl(INADDR_ANY), &local.address);
	return !ipv6_only_sock(sk) &&
	       pinfold_port_receiver(label, sock_net(sk), &local) == PINFOLD_RECEIVER_FOREIGN;
}

/* Sharing a port with an outside server would take some of its clients. */
PINFOLD_HOOK(3, security_socket_bind, struct socket *, socket, struct sockaddr *, address, int, len)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_ACCEPT,
		.cause = PINFOLD_CAUSE_OUTSIDE,
	};
	const struct sock *sk = socket->sk;
	struct sockaddr_in legacy;

	/* bind() takes AF_UNSPEC for AF_INET. */
	if (sk->sk_family == AF_INET && len >= (int)sizeof(legacy)) {
		memcpy(&legacy, address, sizeof(legacy));
		legacy.sin_family = AF_INET;
		address = (struct sockaddr *)&legacy;
	}
	if (!read_peer(sk, address, len, &attempt.peer) || !attempt.peer.port ||
	    !is_taken(policy->label, sk, attempt.peer))
		return 0;

	/* Without these options bind() fails anyway, unless another thread races to set one. */
	attempt.detail = attempt.peer.port;
	if (sk->sk_reuseport || (sk->sk_reuse && sk->sk_protocol == IPPROTO_UDP))
		return pinfold_decide(policy, &attempt);
	return pinfold_policy_denies(policy, attempt.cause) ? -EADDRINUSE : 0;
}

static enum pinfold_cause judge_abstract(const struct pinfold_policy *policy, const char *name,
					 size_t len)
{
	u32 state = pinfold_policy_state(policy, "@");

	for (size_t i = 0; i < len; i++)
		state = pinfold_dfa_step(&policy->dfa, state, name[i]);
	return pinfold_rights_judge(pinfold_dfa_rights(&policy->dfa, state), PINFOLD_RIGHT_CONNECT);
}

/*
 * The label's own server needs no grant, though a restriction on its path holds.
 * Abstract names are hidden only for the services outside that use them, so a label
 * can still run a D-Bus of its own. @server is locked, which keeps its name in place.
 */
static int judge_unix(const struct pinfold_policy *policy, struct sock *server, bool datagram)
{
	bool own = pinfold_sock_label(server) == policy->label;
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_CONNECT,
		.flags = own ? PINFOLD_RECORD_OWN : 0,
		.internal = own && datagram,
	};
	const struct unix_sock *unix_server = unix_sk(server);
	/* Pairs with the release that publishes the address and the path. */
	const struct unix_address *address = smp_load_acquire(&unix_server->addr);
	struct pinfold_name name;

	if (address && unix_server->path.dentry) {
		attempt.target = unix_server->path.dentry;
		pinfold_access_file(policy, &attempt, attempt.target,
				    own ? 0 : PINFOLD_RIGHT_CONNECT, &name);
	} else if (address) {
		attempt.abstract = address->name->sun_path + 1;
		attempt.abstract_len = address->len - offsetof(struct sockaddr_un, sun_path) - 1;
	}
	if (own)
		return pinfold_decide(policy, &attempt);

	if (!address)
		pinfold_attempt_raise(&attempt, PINFOLD_CAUSE_OUTSIDE);
	else if (attempt.abstract)
		pinfold_attempt_raise(&attempt, judge_abstract(policy, attempt.abstract,
							       attempt.abstract_len));
	pinfold_attempt_raise(&attempt, pinfold_label_judge_network(policy, false));
	return pinfold_decide(policy, &attempt);
}

PINFOLD_HOOK(3, security_unix_stream_connect, struct sock *, client, struct sock *, server,
	     struct sock *, accepted)
{
	/* Track it first, so that a concurrent taint either shuts it down or denies it. */
	if (pinfold_sock_label(server) != policy->label &&
	    pinfold_connection_track(&policy->label->objects, client))
		return -ENOMEM;
	return judge_unix(policy, server, false);
}

/* Called as a datagram socket connects, and for each datagram. */
PINFOLD_HOOK(2, security_unix_may_send, struct socket *, client, struct socket *, server)
{
	if (READ_ONCE(unix_sk(client->sk)->peer) == server->sk && !pinfold_label_narrowed(policy))
		return 0;
	return judge_unix(policy, server->sk, true);
}

const struct pinfold_hook *const pinfold_socket_hooks[] = {
	&security_socket_create_hook, &security_socket_connect_hook,
	&security_socket_bind_hook,   &security_unix_stream_connect_hook,
	&security_unix_may_send_hook, NULL,
};
