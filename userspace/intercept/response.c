// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/response.h"

#include "intercept/graphql.h"
#include "util/alloc.h"

#define COPY_BYTES_MAX (4 << 20)
#define SWITCHING 101

static enum pinfold_progress fail(struct pinfold_response *response, const char *why)
{
	pinfold_error_set(&response->fault, "%s", why);
	return PINFOLD_PROGRESS_FAILED;
}

/* A cookie could be a session that was traded for the credential. */
static bool is_dropped(const struct pinfold_http_call *call, struct pinfold_span name)
{
	return pinfold_span_is(name, "Set-Cookie") || pinfold_span_is(name, "Alt-Svc") ||
	       (call->kind == PINFOLD_CALL_RENEWAL && (pinfold_span_is(name, "Content-Length") ||
						       pinfold_span_is(name, "Transfer-Encoding")));
}

/* Copies all but the empty line. Returns whether the body is compressed. */
static bool copy_head(struct pinfold_response *response, const struct pinfold_http_call *call,
		      const struct pinfold_http_response *head)
{
	struct pinfold_span fields = head->fields;
	struct pinfold_http_field field;
	bool compressed = false;

	response->head = pinfold_must(evbuffer_new());
	response->content = pinfold_must(evbuffer_new());
	response->copy = pinfold_must(evbuffer_new());
	response->closes = !memcmp(head->line.at, "HTTP/1.0", strlen("HTTP/1.0"));
	evbuffer_add(response->head, head->line.at, head->line.length + 2);
	while (pinfold_http_next_field(&fields, &field)) {
		compressed |= pinfold_span_is(field.name, "Content-Encoding") &&
			      !pinfold_span_is(field.value, "identity");
		response->closes |= pinfold_span_is(field.name, "Connection") &&
				    pinfold_span_is(field.value, "close");
		if (!is_dropped(call, field.name))
			evbuffer_add(response->head, field.line.at, field.line.length + 2);
	}
	return compressed;
}

static void send_head(struct pinfold_response *response, struct pinfold_http_call *call,
		      struct evbuffer *out)
{
	evbuffer_add(response->head, "\r\n", 2);
	pinfold_scrubber_pass(&call->scrubber, response->head, true);
	evbuffer_add(out, evbuffer_pullup(response->head, -1), evbuffer_get_length(response->head));
	response->begun = true;
}

static enum pinfold_progress read_head(struct pinfold_response *response,
				       struct pinfold_http_call *call, struct evbuffer *in,
				       struct evbuffer *out)
{
	struct pinfold_span input = pinfold_parse_input(in);
	struct pinfold_http_response head;
	int length;
	bool compressed;

	/* Interim responses only help a client along. */
	while ((length = pinfold_http_parse_response(input.at, input.length, &head)) > 0 &&
	       head.status < 200 && head.status != SWITCHING) {
		evbuffer_drain(in, length);
		input = pinfold_parse_input(in);
	}
	if (pinfold_parse_failed(length, input) ||
	    (length && (!pinfold_body_of_response(&response->body, &head) ||
			(head.status == SWITCHING && !call->is_websocket))))
		return fail(response, "the server's response is malformed");
	if (!length)
		return PINFOLD_PROGRESS_MORE;

	compressed = copy_head(response, call, &head);
	evbuffer_drain(in, length);
	if (head.status == SWITCHING || head.status == 204 || head.status == 304 ||
	    !strcmp(call->method, "HEAD"))
		response->body = (struct pinfold_body){};
	else if (compressed)
		return fail(
			response,
			"the server compressed its response unasked, so it can't be checked for the secret");
	response->closes |= response->body.framing == PINFOLD_FRAMING_CLOSE;
	if (call->kind != PINFOLD_CALL_RENEWAL)
		send_head(response, call, out);
	return head.status == SWITCHING ? PINFOLD_PROGRESS_UPGRADED : PINFOLD_PROGRESS_MORE;
}

static void learn(struct pinfold_response *response, struct pinfold_http_call *call)
{
	struct pinfold_span copy = { (char *)evbuffer_pullup(response->copy, -1) ?: "",
				     evbuffer_get_length(response->copy) };
	json_t *known = call->origin->vault->known;
	char *place __free = NULL;

	if (call->graphql_keys)
		pinfold_graphql_learn(call->graphql_keys, copy, known);
	if (call->kind == PINFOLD_CALL_PUSH) {
		place = pinfold_http_call_place(call);
		pinfold_push_read_report(&call->push, copy, known, place);
	}
}

static void finish_renewal(struct pinfold_response *response, struct pinfold_http_call *call,
			   struct evbuffer *out)
{
	pinfold_renewal_finish(&call->renewal, response->content, &response->fault);
	pinfold_http_call_note_secrets(call);
	evbuffer_add_printf(response->head, "Content-Length: %zu\r\n",
			    evbuffer_get_length(response->content));
	response->body.framing = PINFOLD_FRAMING_LENGTH;
	send_head(response, call, out);
}

enum pinfold_progress pinfold_response_pass(struct pinfold_response *response,
					    struct pinfold_http_call *call, struct evbuffer *in,
					    bool ended, struct evbuffer *out)
{
	enum pinfold_progress progress = response->head ? PINFOLD_PROGRESS_MORE :
							  read_head(response, call, in, out);
	struct pinfold_body *body = &response->body;
	bool complete;

	if (progress != PINFOLD_PROGRESS_MORE)
		return progress;
	if (response->head && !pinfold_body_read(body, in, response->content))
		return fail(response, "the server's response is malformed");
	complete = body->complete || (ended && body->framing == PINFOLD_FRAMING_CLOSE);
	if (!complete && ended)
		progress = fail(response,
				"the server closed the connection before its response was whole");
	if (!response->head)
		return progress;

	if (call->kind == PINFOLD_CALL_RENEWAL) {
		if (evbuffer_get_length(response->content) > COPY_BYTES_MAX)
			return fail(response, "the server's response to a renewal is too large");
		if (!complete)
			return progress;
		finish_renewal(response, call, out);
	} else if (call->kind && evbuffer_get_length(response->copy) < COPY_BYTES_MAX) {
		evbuffer_add(response->copy, evbuffer_pullup(response->content, -1),
			     evbuffer_get_length(response->content));
	}
	pinfold_scrubber_pass(&call->scrubber, response->content, complete);
	pinfold_body_write(body, response->content, complete, out);
	if (!complete)
		return progress;
	learn(response, call);
	return PINFOLD_PROGRESS_COMPLETE;
}

void pinfold_response_clear(struct pinfold_response *response)
{
	if (response->head) {
		evbuffer_free(response->head);
		evbuffer_free(response->content);
		evbuffer_free(response->copy);
	}
	*response = (struct pinfold_response){};
}
