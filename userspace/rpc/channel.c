// SPDX-License-Identifier: GPL-2.0-or-later
#include "rpc/channel.h"

#include "util/alloc.h"
#include "util/text.h"

static void await(const struct pinfold_channel *channel, struct event *event)
{
	struct timeval silence = { .tv_sec = channel->ops->silence_seconds };

	event_add(event, silence.tv_sec ? &silence : NULL);
}

void pinfold_channel_read(struct pinfold_channel *channel, bool enabled)
{
	/* The next message may be buffered already. A timer lets other events go first. */
	channel->looking = channel->stream.in.length;
	if (!enabled)
		event_del(channel->reading);
	else if (channel->looking)
		event_add(channel->reading, &(struct timeval){});
	else
		await(channel, channel->reading);
}

static void on_readable(evutil_socket_t fd __maybe_unused, short what, void *data)
{
	struct pinfold_channel *channel = data;
	struct pinfold_stream *stream = &channel->stream;
	struct pinfold_message message __rpc_message = {};
	struct pinfold_error err;
	int whole = pinfold_stream_get(stream, &message, &err);

	if (!whole && what & EV_READ) {
		if (!pinfold_stream_fill(stream, &err))
			whole = pinfold_stream_get(stream, &message, &err);
		else if (err.code != EAGAIN)
			whole = -1;
	} else if (!whole && !channel->looking) {
		whole = pinfold_error_code(&err, ETIMEDOUT, "the message never ended");
	}
	channel->looking = false;
	if (!whole) {
		await(channel, channel->reading);
	} else if (whole < 0) {
		channel->ops->on_close(&err, channel->data);
	} else {
		pinfold_channel_read(channel, true);
		channel->ops->on_message(&message, channel->data);
	}
}

/* After a failure to write, the reader gets what the other end has sent, and then the end. */
static void on_writable(evutil_socket_t fd __maybe_unused, short what, void *data)
{
	struct pinfold_channel *channel = data;

	if (what & EV_WRITE && pinfold_stream_flush(&channel->stream) && errno == EAGAIN)
		await(channel, channel->writing);
	else if (channel->finishing)
		channel->ops->on_close(NULL, channel->data);
	else if (channel->stream.out.length)
		shutdown(channel->stream.fd, SHUT_RDWR);
}

struct pinfold_channel *pinfold_channel_new(struct event_base *base, int fd,
					    const struct pinfold_channel_ops *ops, void *data)
{
	struct pinfold_channel *channel = pinfold_alloc(1, sizeof(*channel));

	*channel = (struct pinfold_channel){
		.stream = { .fd = fd, .limits = ops->limits },
		.ops = ops,
		.data = data,
		.reading = pinfold_must(event_new(base, fd, EV_READ, on_readable, channel)),
		.writing = pinfold_must(event_new(base, fd, EV_WRITE, on_writable, channel)),
	};
	evutil_make_socket_nonblocking(fd);
	await(channel, channel->reading);
	return channel;
}

void pinfold_channel_free(struct pinfold_channel *channel)
{
	if (!channel)
		return;
	event_free(channel->reading);
	event_free(channel->writing);
	pinfold_stream_clear(&channel->stream);
	free(channel);
}

int pinfold_channel_send(struct pinfold_channel *channel, const struct pinfold_message *message)
{
	if (pinfold_stream_put(&channel->stream, message))
		return -1;
	if (pinfold_stream_flush(&channel->stream))
		await(channel, channel->writing);
	return 0;
}

void pinfold_channel_finish(struct pinfold_channel *channel, json_t *header)
{
	pinfold_channel_read(channel, false);
	pinfold_channel_send(channel, &(struct pinfold_message){ .header = header });
	json_decref(header);
	channel->finishing = true;
	event_active(channel->writing, EV_WRITE, 0);
}

json_t *pinfold_reply_header(json_t *result, const struct pinfold_error *err)
{
	if (result)
		return json_pack("{so}", "result", result);
	return json_pack("{so si}", "error", pinfold_text_json(err->text), "code", err->code);
}
