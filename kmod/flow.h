/* SPDX-License-Identifier: GPL-2.0-only */
/* A small, lossy cache of recent traffic. It takes no lock, and is safe in any context. */
#ifndef PINFOLD_FLOW_H
#define PINFOLD_FLOW_H

#include <linux/in6.h>
#include <linux/siphash.h>

#define PINFOLD_FLOWS 512

/* The far end of IP traffic. IPv4 addresses are mapped, and ports in host order. */
struct pinfold_peer {
	struct in6_addr address;
	u16 port;
	u8 protocol;
};

enum pinfold_flow_kind {
	PINFOLD_FLOW_RECORDED, /* needs no second record */
	PINFOLD_FLOW_CLIENT, /* sent the label a datagram, and may get replies */
};

struct pinfold_flows {
	siphash_key_t secret;
	u64 entries[PINFOLD_FLOWS]; /* high half: a hash; low half: when it expires, in seconds */
};

void pinfold_flow_init(struct pinfold_flows *flows);
void pinfold_flow_remember(struct pinfold_flows *flows, enum pinfold_flow_kind kind,
			   const struct pinfold_peer *peer, u16 own_port);
bool pinfold_flow_recall(const struct pinfold_flows *flows, enum pinfold_flow_kind kind,
			 const struct pinfold_peer *peer, u16 own_port);

#endif
