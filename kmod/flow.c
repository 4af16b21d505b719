// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kernel.h>
#include <linux/ktime.h>
#include <linux/random.h>

#include "flow.h"

#define LIFETIME_SECONDS 30

static u64 hash_flow(const struct pinfold_flows *flows, enum pinfold_flow_kind kind,
		     const struct pinfold_peer *peer, u16 own_port)
{
	u64 address[2];

	memcpy(address, &peer->address, sizeof(address));
	return siphash_4u64(address[0], address[1], (u64)peer->port << 16 | own_port,
			    peer->protocol << 8 | kind, &flows->secret);
}

void pinfold_flow_init(struct pinfold_flows *flows)
{
	get_random_bytes(&flows->secret, sizeof(flows->secret));
}

void pinfold_flow_remember(struct pinfold_flows *flows, enum pinfold_flow_kind kind,
			   const struct pinfold_peer *peer, u16 own_port)
{
	u64 hash = hash_flow(flows, kind, peer, own_port);
	u32 lapses = ktime_get_seconds() + LIFETIME_SECONDS;

	WRITE_ONCE(flows->entries[hash % PINFOLD_FLOWS], (u64)upper_32_bits(hash) << 32 | lapses);
}

bool pinfold_flow_recall(const struct pinfold_flows *flows, enum pinfold_flow_kind kind,
			 const struct pinfold_peer *peer, u16 own_port)
{
	u64 hash = hash_flow(flows, kind, peer, own_port);
	u64 entry = READ_ONCE(flows->entries[hash % PINFOLD_FLOWS]);

	return upper_32_bits(entry) == upper_32_bits(hash) &&
	       lower_32_bits(entry) > ktime_get_seconds();
}
