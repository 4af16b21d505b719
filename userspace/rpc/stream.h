/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The messages that Pinfold's processes send each other over Unix stream sockets.
 * Most callers want channel.h, which runs in an event loop, or call.h, which blocks.
 *
 * A message is a JSON object (the header), a NUL, and then as many opaque bytes as
 * the header's "size" says. Its "fds" counts descriptors, which arrive no later than
 * the header. A reply's header is {result}, or {error, code}.
 */
#ifndef PINFOLD_RPC_STREAM_H
#define PINFOLD_RPC_STREAM_H

#include <jansson.h>

#include "util/buffer.h"
#include "util/error.h"

struct pinfold_fds {
	int *items;
	size_t count;
};

/* One that was received owns all of this. To keep a descriptor, use pinfold_take_fd(). */
struct pinfold_message {
	json_t *header; /* without "size" and "fds" */
	char *data; /* a NUL follows it on receipt */
	size_t size;
	struct pinfold_fds fds;
};

void pinfold_message_clear(struct pinfold_message *message);

#define __rpc_message __cleanup(pinfold_message_clear)

/* The most that is accepted in one message: bytes of header, bytes of data, descriptors. */
struct pinfold_message_limits {
	size_t header, data, fds;
};

/* Set the first two fields and zero the rest. */
struct pinfold_stream {
	int fd;
	struct pinfold_message_limits limits;
	struct pinfold_buffer in, out;
	struct pinfold_fds in_fds, out_fds;
	size_t sent; /* of @out */
	json_t *header; /* of the message whose data is still arriving */
};

/* Closes the socket, and every descriptor that is still queued. */
void pinfold_stream_clear(struct pinfold_stream *stream);

#define __rpc_stream __cleanup(pinfold_stream_clear)

/* Queues a copy of @message. Fails, with errno, only if a descriptor can't be duplicated. */
int pinfold_stream_put(struct pinfold_stream *stream, const struct pinfold_message *message);
/* Sends what is queued. Fails with errno, which is EAGAIN if the socket is full. */
int pinfold_stream_flush(struct pinfold_stream *stream);

/* Reads from the socket once. Returns 0, or -1 with EAGAIN, ECONNRESET at the end, or another. */
int pinfold_stream_fill(struct pinfold_stream *stream, struct pinfold_error *err);
/* Returns 1 with the next message, 0 if it hasn't all been read, or -1 if it is refused. */
int pinfold_stream_get(struct pinfold_stream *stream, struct pinfold_message *message,
		       struct pinfold_error *err);

/* For a socket that blocks: the first two of those calls, and the last two. */
int pinfold_stream_send(struct pinfold_stream *stream, const struct pinfold_message *message);
int pinfold_stream_receive(struct pinfold_stream *stream, struct pinfold_message *message,
			   struct pinfold_error *err);

#endif
