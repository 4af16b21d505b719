/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A host and a port, in the one spelling that is judged, recorded and dialled. */
#ifndef PINFOLD_PROXY_TARGET_H
#define PINFOLD_PROXY_TARGET_H

#include <netinet/in.h>

#include "rules/host.h"
#include "http/parse.h"

struct pinfold_target {
	struct pinfold_host host;
	uint16_t port;
	char text[PINFOLD_HOST_MAX + sizeof("[]:65535")]; /* "HOST:PORT" */
};

/* These two return false for a bad host or port. With @default_port 0, a port is required. */
bool pinfold_target_set(struct pinfold_target *target, const char *host, unsigned int port);
bool pinfold_target_parse(struct pinfold_target *target, struct pinfold_span authority,
			  uint16_t default_port);
void pinfold_target_set_address(struct pinfold_target *target, const struct in6_addr *address,
				uint16_t port);

bool pinfold_target_same_host(const struct pinfold_target *a, const struct pinfold_target *b);

/* @entry is one of no_proxy's: "*", a domain with all beneath it, an address or a network. */
bool pinfold_target_is_within(const struct pinfold_target *target, const char *entry);

#endif
