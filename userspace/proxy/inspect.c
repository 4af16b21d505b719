// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/inspect.h"

#include <ctype.h>
#include <event2/buffer.h>
#include <string.h>

#include "proxy/tls.h"

#define METHOD_MAX 64

enum guess {
	GUESS_UNSURE,
	GUESS_HTTP,
	GUESS_OTHER
};

/* Laxer than the parser, to catch whatever a lenient server would take for an HTTP request. */
static enum guess guess_protocol(struct pinfold_span input)
{
	const char *at = input.at, *end = at + input.length, *method, *newline;

	while (at < end && isspace((unsigned char)*at))
		at++;
	for (method = at; at < end && pinfold_http_is_token(*at); at++)
		if (at - method == METHOD_MAX)
			return GUESS_OTHER;
	if (at == end)
		return GUESS_UNSURE;
	if (!isspace((unsigned char)*at))
		return GUESS_OTHER;

	newline = memchr(at, '\n', end - at);
	if (!newline)
		return GUESS_UNSURE;
	for (; newline - at >= (ptrdiff_t)strlen("HTTP/"); at++)
		if (!strncasecmp(at, "HTTP/", strlen("HTTP/")))
			return GUESS_HTTP;
	return GUESS_OTHER;
}

static void pass(struct pinfold_inspector *inspector, struct pinfold_flow *flow, size_t length)
{
	evbuffer_drain(flow->in, inspector->lent);
	evbuffer_remove_buffer(flow->in, flow->out, length - inspector->lent);
	inspector->lent = 0;
}

void pinfold_inspect_waive(struct pinfold_inspector *inspector, struct pinfold_flow *flow)
{
	pass(inspector, flow, inspector->lent);
	flow->cleared = PINFOLD_FLOW_ALL;
}

static enum pinfold_finding check_host(struct pinfold_inspector *inspector,
				       struct pinfold_span authority)
{
	if (!pinfold_target_parse(&inspector->claimed, authority, inspector->allowed->port))
		return PINFOLD_FINDING_MALFORMED;
	return pinfold_target_same_host(&inspector->claimed, inspector->allowed) ?
		       PINFOLD_FINDING_NONE :
		       PINFOLD_FINDING_OTHER_HOST;
}

enum pinfold_finding pinfold_inspect_head(struct pinfold_inspector *inspector,
					  const struct pinfold_http_request *request)
{
	enum pinfold_finding finding = PINFOLD_FINDING_NONE;

	if (request->authority.length)
		finding = check_host(inspector, request->authority);
	if (!finding && request->host.at)
		finding = check_host(inspector, request->host);
	return finding;
}

static void expect_body(struct pinfold_inspector *inspector,
			const struct pinfold_http_request *request, struct pinfold_flow *flow,
			enum pinfold_expecting after)
{
	inspector->after_body = after;
	inspector->expecting = request->chunked ? PINFOLD_EXPECTING_CHUNK : after;
	flow->cleared = request->body;
}

void pinfold_inspect_last_body(struct pinfold_inspector *inspector,
			       const struct pinfold_http_request *request,
			       struct pinfold_flow *flow)
{
	expect_body(inspector, request, flow, PINFOLD_EXPECTING_NOTHING);
}

/* Sends an incomplete first line on at once: in another protocol, the client may await a reply. */
static void sniff(struct pinfold_inspector *inspector, struct pinfold_flow *flow,
		  struct pinfold_span input)
{
	if (!inspector->lent && pinfold_tls_may_start(input.at, input.length)) {
		if (input.length > 1)
			inspector->expecting = PINFOLD_EXPECTING_HELLO;
		return;
	}
	switch (guess_protocol(input)) {
	case GUESS_UNSURE:
		evbuffer_add(flow->out, input.at + inspector->lent, input.length - inspector->lent);
		inspector->lent = input.length;
		break;
	case GUESS_HTTP:
		inspector->expecting = PINFOLD_EXPECTING_REQUEST;
		break;
	case GUESS_OTHER:
		pinfold_inspect_waive(inspector, flow);
		break;
	}
}

static int read_hello(struct pinfold_inspector *inspector, struct pinfold_flow *flow,
		      struct pinfold_span input, enum pinfold_finding *finding)
{
	struct pinfold_tls_hello hello;
	int length = pinfold_tls_parse_hello(input.at, input.length, &hello);

	if (length <= 0)
		return length;
	if (hello.name_length)
		*finding = check_host(inspector,
				      (struct pinfold_span){ hello.name, hello.name_length });
	flow->cleared = PINFOLD_FLOW_ALL;
	return length;
}

static int read_request(struct pinfold_inspector *inspector, struct pinfold_flow *flow,
			struct pinfold_span input, enum pinfold_finding *finding)
{
	struct pinfold_http_request request;
	int length = pinfold_http_parse_request(input.at, input.length, &request);

	if (length <= 0)
		return length;
	*finding = pinfold_inspect_head(inspector, &request);
	/* The server may turn an upgrade down, so another HTTP request can still follow. */
	expect_body(inspector, &request, flow,
		    request.upgrade ? PINFOLD_EXPECTING_ANYTHING : PINFOLD_EXPECTING_REQUEST);
	return length;
}

static int read_framing(struct pinfold_inspector *inspector, struct pinfold_flow *flow,
			struct pinfold_span input)
{
	enum pinfold_expecting next;
	uint64_t size = 0;
	int length;

	if (inspector->expecting == PINFOLD_EXPECTING_CHUNK) {
		length = pinfold_http_parse_chunk(input.at, input.length, &size);
		next = size ? PINFOLD_EXPECTING_CHUNK_END : PINFOLD_EXPECTING_TRAILER;
	} else if (inspector->expecting == PINFOLD_EXPECTING_CHUNK_END) {
		length = pinfold_http_parse_chunk_end(input.at, input.length);
		next = PINFOLD_EXPECTING_CHUNK;
	} else {
		length = pinfold_http_parse_trailer(input.at, input.length);
		next = inspector->after_body;
	}
	if (length > 0) {
		inspector->expecting = next;
		flow->cleared = size;
	}
	return length;
}

enum pinfold_finding pinfold_inspect_flow(struct pinfold_inspector *inspector,
					  struct pinfold_flow *flow)
{
	enum pinfold_finding finding = PINFOLD_FINDING_NONE;
	struct pinfold_span input = pinfold_parse_input(flow->in);
	int length = PINFOLD_PARSE_MORE;

	if (inspector->expecting == PINFOLD_EXPECTING_ANYTHING)
		sniff(inspector, flow, input);
	if (flow->cleared)
		return PINFOLD_FINDING_NONE;

	switch (inspector->expecting) {
	case PINFOLD_EXPECTING_ANYTHING:
		break;
	case PINFOLD_EXPECTING_NOTHING:
		evbuffer_drain(flow->in, evbuffer_get_length(flow->in));
		return PINFOLD_FINDING_NONE;
	case PINFOLD_EXPECTING_HELLO:
		length = read_hello(inspector, flow, input, &finding);
		break;
	case PINFOLD_EXPECTING_REQUEST:
		length = read_request(inspector, flow, input, &finding);
		break;
	default:
		length = read_framing(inspector, flow, input);
		break;
	}

	if (pinfold_parse_failed(length, input))
		return PINFOLD_FINDING_MALFORMED;
	if (length && !finding)
		pass(inspector, flow, length);
	return finding;
}
