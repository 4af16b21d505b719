/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Ends TLS on both sides of a connection to a credential's host, and runs its exchange. */
#ifndef PINFOLD_INTERCEPT_CONNECTION_H
#define PINFOLD_INTERCEPT_CONNECTION_H

#include <event2/event.h>

#include "intercept/contexts.h"
#include "intercept/exchange.h"

struct pinfold_interception;

/* All are called from the event loop. */
struct pinfold_interception_ops {
	/* The server is who it should be. The owner tells the client so, and returns its socket. */
	int (*verified)(void *owner);
	/* Called after each read from the client. If it returns false, it has freed the interception. */
	bool (*permit)(void *owner);
	/* As for an exchange. */
	void (*record)(void *owner, json_t *fields, bool allowed);
	void (*ask)(void *owner, json_t *commands);
	/* The owner must free the interception. With a @failure, a handshake has failed. */
	void (*ended)(void *owner, const char *failure);
};

/* The sockets stay the owner's. Returns NULL if TLS can't be set up. */
struct pinfold_interception *pinfold_interception_start(struct event_base *base,
							struct pinfold_tls_contexts *contexts,
							const struct pinfold_origin *origin,
							int server,
							const struct pinfold_interception_ops *ops,
							void *owner);

/* See pinfold_exchange_answer(). */
void pinfold_interception_answer(struct pinfold_interception *interception, const json_t *answers);

/* For these two, @interception may be NULL. To free one that is renewing would lose the login. */
bool pinfold_interception_is_renewing(const struct pinfold_interception *interception);
void pinfold_interception_free(struct pinfold_interception *interception);

#endif
