/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The user's own proxy, from http_proxy, https_proxy, all_proxy and no_proxy. */
#ifndef PINFOLD_PROXY_UPSTREAM_H
#define PINFOLD_PROXY_UPSTREAM_H

#include "proxy/target.h"
#include "util/error.h"
#include "util/strv.h"

enum pinfold_upstream_kind {
	PINFOLD_UPSTREAM_NONE,
	PINFOLD_UPSTREAM_HTTP,
	PINFOLD_UPSTREAM_SOCKS,
};

struct pinfold_upstream {
	enum pinfold_upstream_kind kind;
	struct pinfold_target server;
	char *login; /* as it is sent: a header line, or a SOCKS message; "" for none */
	size_t login_length;
};

/* A zeroed one has no upstream. */
struct pinfold_upstreams {
	struct pinfold_upstream plain; /* http_proxy */
	struct pinfold_upstream tunnel; /* https_proxy */
	struct pinfold_strv bypass; /* no_proxy */
};

/* Reads the process's environment. An error never quotes a variable, which may hold a password. */
int pinfold_upstreams_read(struct pinfold_upstreams *upstreams, struct pinfold_error *err);
void pinfold_upstreams_clear(struct pinfold_upstreams *upstreams);

/* NULL to connect directly. */
const struct pinfold_upstream *pinfold_upstreams_pick(const struct pinfold_upstreams *upstreams,
						      const struct pinfold_target *target,
						      bool plain);

/*
 * Asks for a tunnel to @target. Call it with *@stage at 0 once connected, then whenever @in has
 * grown, and send @out each time. Returns 1 once the tunnel is open, when what is left in @in
 * is from the server; 0 if it needs more input; or -1.
 */
int pinfold_upstream_negotiate(const struct pinfold_upstream *upstream,
			       const struct pinfold_target *target, int *stage, struct evbuffer *in,
			       struct evbuffer *out, struct pinfold_error *err);

#endif
