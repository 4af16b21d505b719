// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/netstack.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <stdlib.h>

#include "util/cleanup.h"
#include "util/error.h"
#include "util/alloc.h"

#define IPV4_LINK_LOCAL 0xa9fe /* the first 16 bits */

static int open_socket(struct nl_sock **sock, int protocol, struct pinfold_error *err)
{
	int ret;

	*sock = pinfold_must(nl_socket_alloc());
	nl_socket_disable_auto_ack(*sock);
	nl_socket_disable_msg_peek(*sock);
	ret = nl_connect(*sock, protocol);
	if (ret)
		return pinfold_error_set(err, "the proxy can't open a netlink socket: %s",
					 nl_geterror(ret));
	return 0;
}

int pinfold_netstack_open(struct pinfold_netstack *netstack, struct pinfold_error *err)
{
	return open_socket(&netstack->diag, NETLINK_SOCK_DIAG, err) ?:
		       open_socket(&netstack->route, NETLINK_ROUTE, err);
}

void pinfold_netstack_close(struct pinfold_netstack *netstack)
{
	nl_socket_free(netstack->diag);
	nl_socket_free(netstack->route);
}

/* Frees @message. The kernel queues its one reply during the send, so this never waits. */
static struct nlmsghdr *ask(struct nl_sock *sock, struct nl_msg *message)
{
	int ret = nl_send_auto(sock, message);
	unsigned char *reply = NULL;
	struct sockaddr_nl sender;

	nlmsg_free(message);
	if (ret < 0 || nl_recv(sock, &sender, &reply, NULL) <= 0)
		return NULL;
	return (struct nlmsghdr *)reply;
}

static struct nl_msg *new_message(int type, void *header, size_t size)
{
	struct nl_msg *message = pinfold_must(nlmsg_alloc_simple(type, 0));

	nlmsg_append(message, header, size, NLMSG_ALIGNTO);
	return message;
}

bool pinfold_netstack_find_client(struct pinfold_netstack *netstack, const struct sockaddr_in *from,
				  const struct sockaddr_in *to,
				  struct pinfold_client_socket *client)
{
	struct inet_diag_req_v2 query = {
		.sdiag_family = AF_INET,
		.sdiag_protocol = IPPROTO_TCP,
		.id.idiag_src = { from->sin_addr.s_addr },
		.id.idiag_sport = from->sin_port,
		.id.idiag_dst = { to->sin_addr.s_addr },
		.id.idiag_dport = to->sin_port,
		.id.idiag_cookie = { INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE },
	};
	struct nlmsghdr *reply __free =
		ask(netstack->diag, new_message(SOCK_DIAG_BY_FAMILY, &query, sizeof(query)));
	struct inet_diag_msg *found;
	struct nlattr *cgroup;

	if (!reply || reply->nlmsg_type != SOCK_DIAG_BY_FAMILY)
		return false;
	found = nlmsg_data(reply);
	cgroup = nlmsg_find_attr(reply, sizeof(*found), INET_DIAG_CGROUP_ID);
	/* Where the connection is gone, the kernel answers with any listener on its port. */
	if (!cgroup || found->idiag_state == TCP_LISTEN)
		return false;
	*client = (struct pinfold_client_socket){ nla_get_u64(cgroup), found->idiag_inode,
						  found->idiag_uid };
	return true;
}

/* Asks the routing table, since a local route can cover addresses that no interface has. */
static bool is_own(struct pinfold_netstack *netstack, int family, const void *address, size_t size)
{
	struct rtmsg query = { .rtm_family = family, .rtm_dst_len = size * 8 };
	struct nl_msg *message = new_message(RTM_GETROUTE, &query, sizeof(query));
	struct nlmsghdr *reply __free = NULL;

	nla_put(message, RTA_DST, size, address);
	reply = ask(netstack->route, message);
	if (!reply)
		return true;
	/* An error says that there is no route, which dialling will find too. */
	return reply->nlmsg_type == RTM_NEWROUTE &&
	       ((struct rtmsg *)nlmsg_data(reply))->rtm_type != RTN_UNICAST;
}

const char *pinfold_netstack_classify(struct pinfold_netstack *netstack,
				      const struct in6_addr *address)
{
	const uint32_t *tail = &address->s6_addr32[3];
	bool ipv4 = IN6_IS_ADDR_V4MAPPED(address);
	uint32_t number = ntohl(*tail);

	if (ipv4 ? number >> 24 == IN_LOOPBACKNET || number == INADDR_ANY :
		   IN6_IS_ADDR_LOOPBACK(address) || IN6_IS_ADDR_UNSPECIFIED(address))
		return "a loopback address";
	if (ipv4 ? number >> 16 == IPV4_LINK_LOCAL : IN6_IS_ADDR_LINKLOCAL(address))
		return "a link-local address";
	if (ipv4 ? is_own(netstack, AF_INET, tail, sizeof(*tail)) :
		   is_own(netstack, AF_INET6, address, sizeof(*address)))
		return "an address of this machine";
	return NULL;
}
