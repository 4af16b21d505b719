// SPDX-License-Identifier: GPL-2.0-or-later
#include "rpc/stream.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/socket.h>

#include "util/alloc.h"

#define CHUNK	  65536
#define BATCH_FDS 253 /* the kernel's SCM_MAX_FD */

union control {
	char bytes[CMSG_SPACE(BATCH_FDS * sizeof(int))];
	struct cmsghdr header;
};

static void close_fds(struct pinfold_fds *fds)
{
	while (fds->count)
		pinfold_closep(&fds->items[--fds->count]);
	free(pinfold_take(fds->items));
}

/* Removes the first @count of @queue, and returns them. */
static struct pinfold_fds shift_fds(struct pinfold_fds *queue, size_t count)
{
	struct pinfold_fds first = *queue;

	*queue = (struct pinfold_fds){};
	for (size_t i = count; i < first.count; i++)
		*pinfold_append(queue->items, queue->count) = first.items[i];
	first.count = count;
	return first;
}

static void skip_input(struct pinfold_stream *stream, size_t size)
{
	stream->in.length -= size;
	memmove(stream->in.data, stream->in.data + size, stream->in.length);
}

void pinfold_message_clear(struct pinfold_message *message)
{
	json_decref(pinfold_take(message->header));
	free(pinfold_take(message->data));
	close_fds(&message->fds);
}

void pinfold_stream_clear(struct pinfold_stream *stream)
{
	pinfold_closep(&stream->fd);
	pinfold_buffer_clear(&stream->in);
	pinfold_buffer_clear(&stream->out);
	close_fds(&stream->in_fds);
	close_fds(&stream->out_fds);
	json_decref(pinfold_take(stream->header));
}

int pinfold_stream_put(struct pinfold_stream *stream, const struct pinfold_message *message)
{
	json_auto_t *header = pinfold_must(json_copy(message->header));
	char *text __free = NULL;

	for (size_t i = 0; i < message->fds.count; i++) {
		int copy = fcntl(message->fds.items[i], F_DUPFD_CLOEXEC, 0);

		if (copy < 0) {
			while (i--)
				pinfold_closep(&stream->out_fds.items[--stream->out_fds.count]);
			return -1;
		}
		*pinfold_append(stream->out_fds.items, stream->out_fds.count) = copy;
		/* Each batch of descriptors needs a byte to carry it, and JSON ignores spaces. */
		if (i % BATCH_FDS == 0)
			pinfold_buffer_puts(&stream->out, " ");
	}
	if (message->fds.count)
		json_object_set_new(header, "fds", json_integer(message->fds.count));
	if (message->size)
		json_object_set_new(header, "size", json_integer(message->size));
	text = pinfold_must(json_dumps(header, JSON_COMPACT));
	pinfold_buffer_add_word(&stream->out, text);
	pinfold_buffer_add(&stream->out, message->data ?: "", message->size);
	return 0;
}

int pinfold_stream_flush(struct pinfold_stream *stream)
{
	while (stream->sent < stream->out.length) {
		size_t count = MIN(stream->out_fds.count, BATCH_FDS), size = count * sizeof(int);
		union control control = { .header = { CMSG_LEN(size), SOL_SOCKET, SCM_RIGHTS } };
		struct iovec bytes = { stream->out.data + stream->sent,
				       count ? 1 : stream->out.length - stream->sent };
		struct msghdr parts = { .msg_iov = &bytes,
					.msg_iovlen = 1,
					.msg_control = &control,
					.msg_controllen = count ? CMSG_SPACE(size) : 0 };
		struct pinfold_fds gone __cleanup(close_fds) = {};
		ssize_t sent;

		if (count)
			memcpy(control.bytes + CMSG_LEN(0), stream->out_fds.items, size);
		sent = TEMP_FAILURE_RETRY(sendmsg(stream->fd, &parts, MSG_NOSIGNAL));
		if (sent < 0)
			return -1;
		stream->sent += sent;
		gone = shift_fds(&stream->out_fds, count);
	}
	stream->sent = 0;
	pinfold_buffer_clear(&stream->out);
	return 0;
}

int pinfold_stream_fill(struct pinfold_stream *stream, struct pinfold_error *err)
{
	union control control = {};
	struct iovec room = { pinfold_buffer_reserve(&stream->in, CHUNK), CHUNK };
	struct msghdr parts = { .msg_iov = &room,
				.msg_iovlen = 1,
				.msg_control = &control,
				.msg_controllen = sizeof(control) };
	ssize_t got = TEMP_FAILURE_RETRY(recvmsg(stream->fd, &parts, MSG_CMSG_CLOEXEC));
	struct pinfold_fds *fds = &stream->in_fds;

	if (got < 0)
		return pinfold_error_errno(err, "can't read a message");
	if (!got)
		return pinfold_error_code(err, ECONNRESET, "the connection was closed");
	stream->in.length += got;
	for (size_t at = CMSG_LEN(0); at < control.header.cmsg_len; at += sizeof(int))
		memcpy(pinfold_append(fds->items, fds->count), control.bytes + at, sizeof(int));
	if (parts.msg_flags & MSG_CTRUNC)
		return pinfold_error_code(err, EMFILE, "%s is out of descriptors",
					  program_invocation_short_name);
	if (fds->count > stream->limits.fds)
		return pinfold_error_code(err, EMSGSIZE,
					  "a message may have %zu descriptors at most",
					  stream->limits.fds);
	return 0;
}

int pinfold_stream_get(struct pinfold_stream *stream, struct pinfold_message *message,
		       struct pinfold_error *err)
{
	json_int_t size = 0, fds = 0;
	json_error_t error;

	if (!stream->header) {
		size_t length = strlen(pinfold_buffer_text(&stream->in));

		if (length > stream->limits.header)
			return pinfold_error_code(err, EMSGSIZE,
						  "a header may have %zu KiB at most",
						  stream->limits.header >> 10);
		if (length == stream->in.length)
			return 0;
		stream->header = json_loads(stream->in.data, JSON_REJECT_DUPLICATES, &error);
		if (!stream->header)
			return pinfold_error_code(err, EINVAL, "malformed message: %s", error.text);
		skip_input(stream, length + 1);
	}
	if (json_unpack(stream->header, "{s?I s?I}", "size", &size, "fds", &fds) ||
	    (size_t)fds > stream->in_fds.count)
		return pinfold_error_code(err, EINVAL, "malformed message");
	if ((size_t)size > stream->limits.data)
		return pinfold_error_code(err, EMSGSIZE, "a message may have %zu KiB at most",
					  stream->limits.data >> 10);
	if ((size_t)size > stream->in.length)
		return 0;
	json_object_del(stream->header, "size");
	json_object_del(stream->header, "fds");
	*message =
		(struct pinfold_message){ pinfold_take(stream->header),
					  memcpy(pinfold_alloc(size + 1, 1), stream->in.data, size),
					  size, shift_fds(&stream->in_fds, fds) };
	skip_input(stream, size);
	return 1;
}

int pinfold_stream_send(struct pinfold_stream *stream, const struct pinfold_message *message)
{
	return pinfold_stream_put(stream, message) ?: pinfold_stream_flush(stream);
}

int pinfold_stream_receive(struct pinfold_stream *stream, struct pinfold_message *message,
			   struct pinfold_error *err)
{
	int whole;

	while (!(whole = pinfold_stream_get(stream, message, err)))
		if (pinfold_stream_fill(stream, err))
			return -1;
	return whole < 0 ? -1 : 0;
}
