/* SPDX-License-Identifier: GPL-2.0-only */
/* What the proxy asks the kernel's network stack: whose a connection is, and where one would go. */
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

/* The other end of a connection within this machine. */
struct pinfold_peer {
	uint64_t cgroup; /* in which its socket was made */
	uint32_t inode;
	uint32_t uid;
};

int pinfold_netstack_open(struct pinfold_netstack *netstack, struct pinfold_error *err);
void pinfold_netstack_close(struct pinfold_netstack *netstack);

/* False if no open socket is connected from @from to @to. */
bool pinfold_netstack_find_peer(struct pinfold_netstack *netstack, const struct sockaddr_in *from,
				const struct sockaddr_in *to, struct pinfold_peer *peer);

/*
 * NULL for an ordinary address of another machine. Otherwise what it is, to follow "is" in a
 * sentence: a name alone doesn't open these, as whoever answers for it could point it anywhere.
 */
const char *pinfold_netstack_classify(struct pinfold_netstack *netstack,
				      const struct in6_addr *address);

#endif
