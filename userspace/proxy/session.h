/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One client's connection to the proxy, and the operations that all of its phases use. */
#ifndef PINFOLD_PROXY_SESSION_H
#define PINFOLD_PROXY_SESSION_H

#include <event2/event.h>
#include <sys/queue.h>

#include "proxy/config.h"
#include "proxy/inspect.h"

enum pinfold_dialect {
	PINFOLD_DIALECT_CONNECT,
	PINFOLD_DIALECT_PLAIN,
	PINFOLD_DIALECT_SOCKS,
};

enum pinfold_phase {
	PINFOLD_PHASE_GREETING,
	PINFOLD_PHASE_DECIDING,
	PINFOLD_PHASE_ROUTING,
	PINFOLD_PHASE_RELAYING,
	PINFOLD_PHASE_CLOSING,
};

/* The sessions of one proxy, and what they share. */
struct pinfold_session_pool {
	struct pinfold_proxy_config config;
	struct event_base *base;
	struct pinfold_netstack netstack;
	struct pinfold_resolver *resolver;
	struct pinfold_pipes pipes;
	unsigned int count;
	uint64_t questions; /* how many about ancestry have been asked */

	TAILQ_HEAD(, pinfold_session) sessions; /* oldest first */
};

struct pinfold_session {
	struct pinfold_proxy_attempt attempt; /* first, so that its address is the session's */
	struct pinfold_session_pool *pool;
	enum pinfold_dialect dialect;
	enum pinfold_phase phase;
	int client, server;
	struct event *reading; /* on the client or the server, while the relay isn't running */
	struct event *deadline;

	/* The verdict that let the attempt go on, until it is recorded. Then @rule is NULL. */
	enum pinfold_verdict verdict;
	char *rule, *reason, *grant;

	bool upgrade; /* a plain HTTP request asks to switch protocols */
	const struct pinfold_upstream *upstream;
	int negotiation;
	struct pinfold_lookup *lookup;
	struct pinfold_dial *dial;

	/* In every phase, relay.up.in holds the client's bytes that are not yet consumed. */
	struct pinfold_relay relay;
	struct pinfold_inspector inspector;

	/* In place of the relay, for a credential's host. */
	struct pinfold_interception *interception;
	uint64_t question; /* the latest that it asked */

	TAILQ_ENTRY(pinfold_session) link;
};

struct pinfold_session *pinfold_session_new(struct pinfold_session_pool *pool, int client);
void pinfold_session_free(struct pinfold_session *session);
/* Calls @fn whenever @fd is readable, and no earlier @fn. An @fd of -1 stops reading. */
void pinfold_session_read(struct pinfold_session *session, int fd, event_callback_fn fn);
/* For the few bytes of a handshake, which always fit a socket's buffer. Empties @out. */
void pinfold_session_send(int fd, struct evbuffer *out);
/* Returns false at the end of the stream. Without @in, drops what it reads. */
bool pinfold_session_receive(int fd, struct evbuffer *in);
void pinfold_session_record(struct pinfold_session *session, const char *target,
			    const struct pinfold_ruling *ruling);
/* Records the verdict that let the attempt go on, unless that has been done. */
void pinfold_session_record_pending(struct pinfold_session *session);
/* Ends the session once the client has read what was sent to it. */
void pinfold_session_linger(struct pinfold_session *session);
/*
 * These end the session, and tell the client why if its protocol allows. The session is freed
 * later, from the event loop. The second is for malformed input, which it also records.
 */
void pinfold_session_fail(struct pinfold_session *session, int status, const char *format, ...)
	__printf(3, 4);
void pinfold_session_reject(struct pinfold_session *session, int status, const char *reason);
/* Records a ruling against the session, and returns whether that has ended it. */
bool pinfold_session_rule_against(struct pinfold_session *session, const char *target,
				  const struct pinfold_ruling *ruling);
/* Asks the owner's revoked(), and returns whether that has ended the session. */
bool pinfold_session_revoked(struct pinfold_session *session);

/* Whether the upstream proxy is sent the HTTP request itself, rather than asked for a tunnel. */
static inline bool pinfold_session_forwards(const struct pinfold_session *session)
{
	return session->upstream && session->upstream->kind == PINFOLD_UPSTREAM_HTTP &&
	       session->dialect == PINFOLD_DIALECT_PLAIN && !session->upgrade;
}

#endif
