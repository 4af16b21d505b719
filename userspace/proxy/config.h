/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The proxy's settings, and the callbacks through which its owner judges and records for it. */
#ifndef PINFOLD_PROXY_CONFIG_H
#define PINFOLD_PROXY_CONFIG_H

#include <jansson.h>
#include <uapi/pinfold.h>

#include "proxy/netstack.h"
#include "proxy/target.h"
#include "proxy/upstream.h"

#define PINFOLD_PROXY_CONNECTIONS_MAX 4096
#define PINFOLD_PROXY_TIMEOUT_SECONDS 30

/* A client's attempt to reach a host. */
struct pinfold_proxy_attempt {
	struct pinfold_target target;
	struct pinfold_client_socket client;
	uint64_t state; /* for the owner's use; starts at 0 */
};

/* A verdict and its grounds. The strings need only last for the call that is given them. */
struct pinfold_ruling {
	enum pinfold_verdict verdict;
	const char *rule;
	const char *reason; /* NULL with ALLOW */
	const char *grant; /* the argument of --host that would allow it; NULL if none would */
};

struct pinfold_proxy_ops {
	/*
	 * Called before anything is looked up or sent. The owner must call pinfold_proxy_answer()
	 * once, now or later. @attempt stays valid until then.
	 */
	void (*decide)(void *owner, struct pinfold_proxy_attempt *attempt);
	/*
	 * Whether an attempt that was allowed is now refused; if so, fills in @ruling. Called
	 * before the lookup, and after every read from the client, before any of it is sent on.
	 */
	bool (*revoked)(void *owner, struct pinfold_proxy_attempt *attempt,
			struct pinfold_ruling *ruling);
	/* Whether a rule names @address itself. An allowed host name has resolved to it. */
	bool (*names)(void *owner, const struct pinfold_target *address);
	/* The verdict when one of the proxy's own checks fails: DENY, or WOULD_DENY to go on. */
	enum pinfold_verdict (*breach)(void *owner);
	/* @target is the attempt's, or another host that the client named to the server, or "". */
	void (*record)(void *owner, const struct pinfold_proxy_attempt *attempt, const char *target,
		       const struct pinfold_ruling *ruling);

	/* These two are called only for a credential's host. */
	void (*record_request)(void *owner, const struct pinfold_proxy_attempt *attempt,
			       json_t *fields, bool allowed);
	/* Which of a push's @commands are fast-forwards? See pinfold_proxy_settle(). */
	void (*ask_ancestry)(void *owner, const struct pinfold_proxy_attempt *attempt, uint64_t id,
			     json_t *commands);
};

struct pinfold_proxy_config {
	const struct pinfold_proxy_ops *ops;
	void *owner;
	const char *label_name; /* for the command that a refusal suggests */
	uint64_t cgroup_id; /* a client whose socket was made in another cgroup is refused */
	const struct pinfold_upstreams *upstreams;
	/* For a client to name its target, and again for the server to be reached. */
	struct timeval timeout;
	struct pinfold_vault *vault; /* NULL if there can be no credential */
	struct pinfold_tls_contexts *tls;
};

#endif
