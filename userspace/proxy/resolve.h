/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Name lookups that don't hold up the event loop. They go through getaddrinfo(), so that a name
 * resolves as it does for the user's other programs, with /etc/hosts and any VPN's resolver.
 */
#ifndef PINFOLD_PROXY_RESOLVE_H
#define PINFOLD_PROXY_RESOLVE_H

#include <netinet/in.h>

#define PINFOLD_LOOKUP_ADDRESSES_MAX 16
/* Different names at once. Each has a thread, so that none waits for another. */
#define PINFOLD_LOOKUPS_MAX	     128

struct event_base;
struct pinfold_lookup;
struct pinfold_resolver;

struct pinfold_addresses {
	unsigned int count;
	struct in6_addr at[PINFOLD_LOOKUP_ADDRESSES_MAX]; /* IPv4 is mapped */
};

/* @failure is NULL if there is at least one address. The lookup is already freed. */
typedef void pinfold_lookup_fn(void *arg, const struct pinfold_addresses *found,
			       const char *failure);

struct pinfold_resolver *pinfold_resolver_new(struct event_base *base);
/* Every lookup must be over, or cancelled. Doesn't wait for the threads. */
void pinfold_resolver_free(struct pinfold_resolver *resolver);

/* NULL if too many are under way. @done is called from the event loop. */
struct pinfold_lookup *pinfold_lookup_start(struct pinfold_resolver *resolver, const char *name,
					    pinfold_lookup_fn *done, void *arg);
void pinfold_lookup_cancel(struct pinfold_lookup *lookup);

#endif
