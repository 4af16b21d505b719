// SPDX-License-Identifier: GPL-2.0-or-later
#include "http/body.h"

#include <string.h>

bool pinfold_body_of_response(struct pinfold_body *body,
			      const struct pinfold_http_response *response)
{
	bool framed, chunked;

	*body = (struct pinfold_body){};
	if (!pinfold_http_read_framing(response->fields, &framed, &chunked, &body->left))
		return false;
	body->framing = chunked ? PINFOLD_FRAMING_CHUNKS :
			framed	? PINFOLD_FRAMING_LENGTH :
				  PINFOLD_FRAMING_CLOSE;
	return true;
}

/* A chunk's size is a short line, and to pull up more would copy the data after it. */
static struct pinfold_span peek_line(struct evbuffer *in)
{
	ssize_t end = evbuffer_search(in, "\n", 1, NULL).pos;

	if (end < 0 || end >= PINFOLD_PARSE_MAX)
		return pinfold_parse_input(in);
	return (struct pinfold_span){ (char *)evbuffer_pullup(in, end + 1), end + 1 };
}

static int read_framing(struct pinfold_body *body, struct evbuffer *in)
{
	struct pinfold_span input = body->next == PINFOLD_BODY_TRAILER ? pinfold_parse_input(in) :
									 peek_line(in);
	uint64_t size;
	int length;

	if (body->next == PINFOLD_BODY_SIZE) {
		length = pinfold_http_parse_chunk(input.at, input.length, &size);
		if (length > 0) {
			body->left = size;
			body->next = size ? PINFOLD_BODY_CHUNK_END : PINFOLD_BODY_TRAILER;
		}
	} else if (body->next == PINFOLD_BODY_CHUNK_END) {
		length = pinfold_http_parse_chunk_end(input.at, input.length);
		if (length > 0)
			body->next = PINFOLD_BODY_SIZE;
	} else {
		length = pinfold_http_parse_trailer(input.at, input.length);
		body->complete = length > 0;
	}
	if (pinfold_parse_failed(length, input))
		return PINFOLD_PARSE_BAD;
	evbuffer_drain(in, length);
	return length;
}

bool pinfold_body_read(struct pinfold_body *body, struct evbuffer *in, struct evbuffer *out)
{
	int length = 1;

	if (body->framing == PINFOLD_FRAMING_CLOSE)
		return !evbuffer_add_buffer(out, in);
	while (!body->complete && length > 0) {
		body->left -= evbuffer_remove_buffer(in, out,
						     MIN(body->left, evbuffer_get_length(in)));
		if (body->left)
			break;
		if (body->framing == PINFOLD_FRAMING_LENGTH)
			body->complete = true;
		else
			length = read_framing(body, in);
	}
	return length >= 0;
}

void pinfold_body_write(const struct pinfold_body *body, struct evbuffer *content, bool last,
			struct evbuffer *out)
{
	size_t length = evbuffer_get_length(content);
	bool chunked = body->framing == PINFOLD_FRAMING_CHUNKS;

	if (chunked && length) {
		evbuffer_add_printf(out, "%zx\r\n", length);
		evbuffer_add(content, "\r\n", 2);
	}
	if (chunked && last)
		evbuffer_add_printf(content, "0\r\n\r\n");
	/* Each piece of @out becomes a TLS record, so small ones are joined. */
	if (length < PINFOLD_PARSE_MAX / 16) {
		evbuffer_add(out, evbuffer_pullup(content, -1), evbuffer_get_length(content));
		evbuffer_drain(content, evbuffer_get_length(content));
	}
	evbuffer_add_buffer(out, content);
}
