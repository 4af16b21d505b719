/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Moves bytes both ways between two sockets, with back pressure and half-close. */
#ifndef PINFOLD_PROXY_RELAY_H
#define PINFOLD_PROXY_RELAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Pipe buffers count against a limit that all of the user's programs share, so there are few. */
#define PINFOLD_PIPES_MAX 16

/* A value of @cleared: the rest of the stream bypasses the filter. */
#define PINFOLD_FLOW_ALL UINT64_MAX

struct event;
struct event_base;
struct pinfold_relay;

/* Pipes for splice(). A flow holds one only while its receiver is slow. Starts out zeroed. */
struct pinfold_pipes {
	int ends[PINFOLD_PIPES_MAX][2];
	unsigned int made;
	unsigned int busy; /* a bit for each */
};

/* One direction. */
struct pinfold_flow {
	struct evbuffer *in; /* read, and waiting for the filter */
	struct evbuffer *out; /* to be sent */
	uint64_t cleared; /* how many of the next bytes bypass the filter */

	/* private */
	struct pinfold_relay *relay;
	struct event *readable, *writable;
	int from, to;
	int pipe; /* which one holds @piped bytes */
	size_t piped;
	bool ended; /* nothing more will be read */
	bool done; /* nothing more will be written */
};

struct pinfold_relay_ops {
	/*
	 * Called when @flow->in has bytes that are not cleared. Moves what may go on to @flow->out
	 * or sets @flow->cleared, or does neither to wait for more. False ends the relay.
	 */
	bool (*filter)(struct pinfold_relay *relay, struct pinfold_flow *flow);
	/* Called after each read from the client, before any of it is sent. False ends the relay. */
	bool (*permit)(struct pinfold_relay *relay);
	/* Called when both directions have ended. It may free the relay. */
	void (*ended)(struct pinfold_relay *relay);
};

struct pinfold_relay {
	struct pinfold_flow up; /* from the client */
	struct pinfold_flow down;
	bool answered; /* the server has sent something */

	/* private */
	const struct pinfold_relay_ops *ops;
	struct pinfold_pipes *pipes;
};

/* Makes the buffers, which may be filled before the start. */
void pinfold_relay_init(struct pinfold_relay *relay, struct pinfold_pipes *pipes);
/* The sockets stay the caller's. ended() may be called before this returns. */
void pinfold_relay_start(struct pinfold_relay *relay, const struct pinfold_relay_ops *ops,
			 struct event_base *base, int client, int server);
/* Drops whatever has not been sent. May be called again, and without a start. */
void pinfold_relay_stop(struct pinfold_relay *relay);
void pinfold_relay_release(struct pinfold_relay *relay);

void pinfold_pipes_release(struct pinfold_pipes *pipes);

#endif
