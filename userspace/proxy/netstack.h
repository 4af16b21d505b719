/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Queries to the kernel's network stack: who made a client's socket, and is an address local? */
#ifndef PINFOLD_PROXY_NETSTACK_H
#define PINFOLD_PROXY_NETSTACK_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

struct nl_sock;
struct pinfold_error;

struct pinfold_netstack {
	struct nl_sock *diag;
	struct nl_sock *route;
};

/* The socket from which a local client has connected. */
struct pinfold_client_socket {
	uint64_t cgroup_id; /* where it was made */
	uint32_t inode;
	uint32_t uid;
};

int pinfold_netstack_open(struct pinfold_netstack *netstack, struct pinfold_error *err);
void pinfold_netstack_close(struct pinfold_netstack *netstack);

/* False if no open socket is connected from @from to @to. */
bool pinfold_netstack_find_client(struct pinfold_netstack *netstack, const struct sockaddr_in *from,
				  const struct sockaddr_in *to,
				  struct pinfold_client_socket *client);

/*
 * NULL for an ordinary address of another machine. Otherwise a description, such as "a loopback
 * address". A rule for a host name doesn't open those, since its DNS server can give any address.
 */
const char *pinfold_netstack_classify(struct pinfold_netstack *netstack,
				      const struct in6_addr *address);

#endif
