/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The proxy through which a label reaches hosts by name: HTTP CONNECT, plain HTTP and SOCKS5 on
 * one loopback port. It knows no policy and keeps no log; its owner's callbacks do both.
 */
#ifndef PINFOLD_PROXY_PROXY_H
#define PINFOLD_PROXY_PROXY_H

#include <uapi/pinfold.h>

#include "proxy/netstack.h"
#include "proxy/target.h"
#include "proxy/upstream.h"

#define PINFOLD_PROXY_CONNECTIONS_MAX 4096
#define PINFOLD_PROXY_PATIENCE_SECONDS 30

struct event_base;
struct pinfold_proxy;

struct pinfold_proxy_request {
	struct pinfold_target target;
	struct pinfold_peer peer;
	uint64_t note; /* the owner's; starts at 0 */
};

/* Its strings need last only for the call. */
struct pinfold_ruling {
	enum pinfold_verdict verdict;
	const char *rule;
	const char *reason; /* NULL with ALLOW */
	const char *grant; /* what --host would have to name; NULL if that wouldn't help */
};

struct pinfold_proxy_ops {
	/*
	 * Must lead to one pinfold_proxy_answer(), at once or later; @request lasts until then.
	 * Nothing has been looked up or sent.
	 */
	void (*decide)(void *owner, struct pinfold_proxy_request *request);
	/*
	 * Whether a request that was let through has lost that right; if so, fills in @ruling.
	 * Asked after every read from the client and before any of it leaves, in a lookup too.
	 */
	bool (*revoked)(void *owner, struct pinfold_proxy_request *request,
			struct pinfold_ruling *ruling);
	/* Whether the policy itself names @address, to which an allowed name has led. */
	bool (*names)(void *owner, const struct pinfold_target *address);
	/* The verdict on a breach of the proxy's own rules: DENY, or WOULD_DENY to let it go on. */
	enum pinfold_verdict (*breach)(void *owner);
	/* @target is the request's, or a host that it asked the server for; "" if it named none. */
	void (*record)(void *owner, const struct pinfold_proxy_request *request, const char *target,
		       const struct pinfold_ruling *ruling);
};

struct pinfold_proxy_config {
	const struct pinfold_proxy_ops *ops;
	void *owner;
	const char *label; /* for the command that a refusal suggests */
	uint64_t cgroup; /* sockets from any other are turned away */
	const struct pinfold_upstreams *upstreams;
	/* For a client to make its request, and again for the server to be reached. */
	struct timeval patience;
};

/* Returns a socket that listens on 127.0.0.1. The label's table needs @port before the start. */
int pinfold_proxy_listen(uint16_t *port, struct pinfold_error *err);

/*
 * Takes over @listener, also on failure. What @config points to must outlive the proxy.
 * Ignores SIGPIPE and raises the limit on descriptors, for the whole process: fork first.
 */
struct pinfold_proxy *pinfold_proxy_start(struct event_base *base, int listener,
					  const struct pinfold_proxy_config *config,
					  struct pinfold_error *err);
/* Ends every connection. Requests that are waiting must not be answered after this. */
void pinfold_proxy_free(struct pinfold_proxy *proxy);

void pinfold_proxy_answer(struct pinfold_proxy_request *request,
			  const struct pinfold_ruling *ruling);

/* After a change of policy: asks revoked() of every open connection, idle ones too. */
void pinfold_proxy_review(struct pinfold_proxy *proxy);

#endif
