/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A stream of messages that never blocks its event loop. The callbacks run only from
 * the loop, never from within the functions below, and either may free the channel.
 */
#ifndef PINFOLD_RPC_CHANNEL_H
#define PINFOLD_RPC_CHANNEL_H

#include <event2/event.h>
#include <stdbool.h>

#include "rpc/stream.h"

struct pinfold_channel_ops {
	struct pinfold_message_limits limits;
	/* Fails the channel if it waits this long to read or write. 0 means no limit. */
	unsigned int silence_seconds;
	/* @message is cleared afterwards. To keep it, copy the struct and zero this one. */
	void (*on_message)(struct pinfold_message *message, void *data);
	/*
	 * Nothing more will be read: the other end has gone (ECONNRESET), fell silent, or sent
	 * what is refused. Free the channel, or answer first with pinfold_channel_finish().
	 * @err is NULL when that has run its course.
	 */
	void (*on_close)(const struct pinfold_error *err, void *data);
};

struct pinfold_channel {
	struct pinfold_stream stream;
	const struct pinfold_channel_ops *ops;
	void *data;
	struct event *reading, *writing;
	bool looking; /* @reading is due at once, for input that is buffered */
	bool finishing;
};

/* Takes over the socket @fd, makes it non-blocking, and starts to read. */
struct pinfold_channel *pinfold_channel_new(struct event_base *base, int fd,
					    const struct pinfold_channel_ops *ops, void *data);
/* @channel may be NULL. What hasn't been sent is dropped. */
void pinfold_channel_free(struct pinfold_channel *channel);

/* Stops or resumes the delivery of messages. A channel that isn't read doesn't see its end. */
void pinfold_channel_read(struct pinfold_channel *channel, bool enabled);

/* Sends a copy of @message, at once if the socket has room. Fails as pinfold_stream_put(). */
int pinfold_channel_send(struct pinfold_channel *channel, const struct pinfold_message *message);

/* Sends @header, which it takes over, as the last message, and then calls on_close(NULL). */
void pinfold_channel_finish(struct pinfold_channel *channel, json_t *header);

/* The header of a reply: @result, which it takes over, or @err if that is NULL. */
json_t *pinfold_reply_header(json_t *result, const struct pinfold_error *err);

#endif
