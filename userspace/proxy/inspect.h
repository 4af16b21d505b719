/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Follows what a client sends to a server, so that it can't ask that server for another site:
 * a TLS server name, and the host of every HTTP request, must be the one that was allowed.
 * Any other protocol passes untouched, and without delay.
 */
#ifndef PINFOLD_PROXY_INSPECT_H
#define PINFOLD_PROXY_INSPECT_H

#include "http/http.h"
#include "proxy/relay.h"
#include "proxy/target.h"

enum pinfold_finding {
	PINFOLD_FINDING_NONE,
	PINFOLD_FINDING_MALFORMED,
	PINFOLD_FINDING_OTHER_HOST,
};

enum pinfold_expecting {
	PINFOLD_EXPECTING_ANYTHING,
	PINFOLD_EXPECTING_HELLO,
	PINFOLD_EXPECTING_REQUEST,
	PINFOLD_EXPECTING_CHUNK,
	PINFOLD_EXPECTING_CHUNK_END,
	PINFOLD_EXPECTING_TRAILER,
	PINFOLD_EXPECTING_NOTHING,
};

/* With only @allowed set, it is ready for the start of a tunnel. */
struct pinfold_inspector {
	const struct pinfold_target *allowed;
	struct pinfold_target claimed; /* after PINFOLD_FINDING_OTHER_HOST */
	enum pinfold_expecting expecting;
	enum pinfold_expecting after_body;
	size_t lent; /* bytes at the front of the input that have been passed on already */
};

/* A filter for the relay: takes one step. */
enum pinfold_finding pinfold_inspect_flow(struct pinfold_inspector *inspector,
					  struct pinfold_flow *flow);
/* Stops inspecting, and lets the rest of the stream through. */
void pinfold_inspect_waive(struct pinfold_inspector *inspector, struct pinfold_flow *flow);

/* Checks the head of a plain HTTP request that was sent to the proxy itself. */
enum pinfold_finding pinfold_inspect_head(struct pinfold_inspector *inspector,
					  const struct pinfold_http_request *request);
/* Lets that HTTP request's body through, and nothing after it. */
void pinfold_inspect_last_body(struct pinfold_inspector *inspector,
			       const struct pinfold_http_request *request,
			       struct pinfold_flow *flow);

#endif
