/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One client's connection, private to this folder. It passes through greet.c (what does it ask
 * for?), route.c (judge that, and get there) and tunnel.c (carry the bytes).
 */
#ifndef PINFOLD_PROXY_SESSION_H
#define PINFOLD_PROXY_SESSION_H

#include <event2/event.h>
#include <sys/queue.h>

#include "proxy/inspect.h"
#include "proxy/proxy.h"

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

struct pinfold_session {
	struct pinfold_proxy_request request; /* first, so that one leads to the other */
	struct pinfold_proxy *proxy;
	enum pinfold_dialect dialect;
	enum pinfold_phase phase;
	int client, server;
	struct event *reading; /* from one or the other, outside the relay */
	struct event *deadline;

	/* The owner's answer, while it waits to be recorded; @rule is NULL otherwise. */
	enum pinfold_verdict verdict;
	char *rule, *reason, *grant;

	bool upgrade; /* a plain request asks to switch protocols */
	const struct pinfold_upstream *upstream;
	int negotiation;
	struct pinfold_lookup *lookup;
	struct pinfold_dial *dial;

	/* From the start, relay.up.in holds what the client has sent and nobody has consumed. */
	struct pinfold_relay relay;
	struct pinfold_inspector inspector;

	TAILQ_ENTRY(pinfold_session) link;
};

struct pinfold_proxy {
	struct pinfold_proxy_config config;
	struct event_base *base;
	struct evconnlistener *listener;
	struct event *resume; /* accepting, after a failure */
	struct sockaddr_in address;
	struct pinfold_netstack netstack;
	struct pinfold_resolver *resolver;
	struct pinfold_pipes pipes;
	unsigned int count, capacity;

	TAILQ_HEAD(, pinfold_session) sessions; /* oldest first */
};

/* session.c */
struct pinfold_session *pinfold_session_new(struct pinfold_proxy *proxy, int client);
void pinfold_session_free(struct pinfold_session *session);
/* Calls @fn whenever @fd is readable, in place of any earlier one. With -1, calls none. */
void pinfold_session_read(struct pinfold_session *session, int fd, event_callback_fn fn);
/* For the few bytes of a handshake, which always fit a socket's buffer. Empties @out. */
void pinfold_session_send(int fd, struct evbuffer *out);
/* Returns false at the end of the stream. Without @in, drops what it reads. */
bool pinfold_session_receive(int fd, struct evbuffer *in);
void pinfold_session_record(struct pinfold_session *session, const char *target,
			    const struct pinfold_ruling *ruling);
/*
 * These end the session, and tell the client why as far as its protocol has room. It is freed
 * later, from the event loop. The second is for a malformed request, and records it.
 */
void pinfold_session_fail(struct pinfold_session *session, int status, const char *format, ...)
	__printf(3, 4);
void pinfold_session_reject(struct pinfold_session *session, int status, const char *reason);
/* Records a ruling against the session, and returns whether that has ended it. */
bool pinfold_session_rule_against(struct pinfold_session *session, const char *target,
				  const struct pinfold_ruling *ruling);
/* Asks the owner's revoked(), and returns whether that has ended the session. */
bool pinfold_session_revoked(struct pinfold_session *session);

/* greet.c */
void pinfold_greet_start(struct pinfold_session *session);

/* route.c */
void pinfold_route_start(struct pinfold_session *session);
/* Records the answer that let the request through, unless that has been done. */
void pinfold_route_record(struct pinfold_session *session);

/* tunnel.c */
extern const struct pinfold_relay_ops pinfold_tunnel_ops;
void pinfold_tunnel_start(struct pinfold_session *session);
/* Records what the inspector found, and returns whether that has ended the session. */
bool pinfold_tunnel_report(struct pinfold_session *session, enum pinfold_finding finding);

/* Whether the upstream is handed the request itself, rather than asked for a tunnel. */
static inline bool pinfold_session_forwards(const struct pinfold_session *session)
{
	return session->upstream && session->upstream->kind == PINFOLD_UPSTREAM_HTTP &&
	       session->dialect == PINFOLD_DIALECT_PLAIN && !session->upgrade;
}

#endif
