// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/exchange.h"

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

/* A record has at most 8 KiB, so a push of many refs takes several. */
#define PATH_BYTES_MAX 1000
#define REFS_BYTES_MAX 2000
#define REF_OVERHEAD 160
#define UPGRADE_REQUIRED 426

static void record(struct pinfold_exchange *exchange, const char *rule, const char *reason)
{
	const struct pinfold_http_call *call = exchange->call;
	char *path __free = pinfold_strndup(call->path.sent, PATH_BYTES_MAX);
	json_auto_t *fields = json_pack("{ss so ss so*}", "method", call->method, "path",
					pinfold_text_json(path), "rule", rule, "reason",
					reason ? pinfold_text_json(reason) : NULL);
	size_t next = 0;

	if (strlen(call->path.sent) > PATH_BYTES_MAX)
		json_object_set_new(fields, "truncated", json_true());
	if (call->refusal.status == UPGRADE_REQUIRED)
		json_object_set_new(fields, "quiet", json_true());
	do {
		json_auto_t *refs = pinfold_must(json_array());
		json_t *command;

		for (size_t size = 0;
		     size < REFS_BYTES_MAX && (command = json_array_get(call->push.commands, next));
		     next++) {
			size += REF_OVERHEAD + strlen(pinfold_json_string(command, "ref"));
			json_array_append(refs, command);
		}
		if (json_array_size(refs))
			json_object_set(fields, "refs", refs);
		exchange->ops->record(exchange->owner, fields, !reason);
	} while (next < json_array_size(call->push.commands));
}

static void set_gathered(struct pinfold_exchange *exchange, size_t bytes)
{
	exchange->origin.vault->gathered += bytes - exchange->gathered;
	exchange->gathered = bytes;
}

static void end_call(struct pinfold_exchange *exchange, enum pinfold_stage next)
{
	set_gathered(exchange, 0);
	exchange->origin.vault->renewals -= exchange->is_renewing;
	exchange->is_renewing = false;
	pinfold_response_clear(&exchange->response);
	if (exchange->call)
		pinfold_http_call_free(pinfold_take(exchange->call));
	exchange->stage = next;
}

static void send_refusal(struct pinfold_exchange *exchange)
{
	if (!exchange->response.begun)
		pinfold_http_call_write_refusal(exchange->call, exchange->to_client);
	end_call(exchange, PINFOLD_STAGE_CLOSING);
}

/* Ends a call that can't go on, even if it was allowed. */
static void abort_call(struct pinfold_exchange *exchange, int status, const char *rule,
		       const char *reason)
{
	struct pinfold_http_call *call = exchange->call;

	pinfold_refuse(&call->refusal, status, rule, "%s", reason);
	if (exchange->stage != PINFOLD_STAGE_DRAINING)
		record(exchange, call->refusal.rule, call->refusal.reason);
	send_refusal(exchange);
}

/* Returns false if that has ended the call. */
static bool read_body(struct pinfold_exchange *exchange)
{
	struct pinfold_http_call *call = exchange->call;

	if (!pinfold_body_read(&call->body, exchange->from_client, call->content)) {
		abort_call(exchange, 400, PINFOLD_RULE_MALFORMED, "its chunks are malformed");
		return false;
	}
	return true;
}

static void go_on(struct pinfold_exchange *exchange)
{
	if (exchange->call->expects_continue)
		evbuffer_add_printf(exchange->to_client, "HTTP/1.1 100 Continue\r\n\r\n");
	exchange->call->expects_continue = false;
}

static void conclude(struct pinfold_exchange *exchange)
{
	struct pinfold_http_call *call = exchange->call;

	set_gathered(exchange, 0);
	record(exchange,
	       call->refusal.rule ?:
		       (call->credential ? pinfold_json_string(call->credential, "name") :
					   "credential:passed"),
	       call->refusal.reason);
	if (call->refusal.status) {
		exchange->stage = PINFOLD_STAGE_DRAINING;
		return;
	}
	go_on(exchange);
	pinfold_http_call_write_head(call, exchange->to_server);
	pinfold_body_write(&call->body, call->content, call->body.complete, exchange->to_server);
	exchange->is_renewing = call->kind == PINFOLD_CALL_RENEWAL;
	exchange->origin.vault->renewals += exchange->is_renewing;
	exchange->stage = PINFOLD_STAGE_SENDING;
}

static void begin(struct pinfold_exchange *exchange)
{
	struct pinfold_span input = pinfold_parse_input(exchange->from_client);
	int length = pinfold_http_parse_request(input.at, input.length,
						&(struct pinfold_http_request){});

	if (!length && !pinfold_parse_failed(length, input))
		return;
	if (length > 0)
		input.length = length;
	exchange->call = pinfold_http_call_new(&exchange->origin, input);
	evbuffer_drain(exchange->from_client, input.length);
	exchange->stage = PINFOLD_STAGE_JUDGING;
}

static void judge(struct pinfold_exchange *exchange)
{
	if (!read_body(exchange))
		return;
	set_gathered(exchange, evbuffer_get_length(exchange->call->content));
	switch (pinfold_http_call_judge(exchange->call)) {
	case PINFOLD_WAIT_NOTHING:
		return conclude(exchange);
	case PINFOLD_WAIT_BODY:
		return go_on(exchange);
	case PINFOLD_WAIT_LOCK:
		return exchange->ops->retry(exchange->owner);
	case PINFOLD_WAIT_ANCESTRY:
		exchange->stage = PINFOLD_STAGE_ASKING;
		return exchange->ops->ask(exchange->owner, exchange->call->doubtful);
	}
}

void pinfold_exchange_answer(struct pinfold_exchange *exchange, const json_t *answers)
{
	if (exchange->stage != PINFOLD_STAGE_ASKING)
		return;
	pinfold_http_call_settle(exchange->call, answers);
	conclude(exchange);
}

static void drain(struct pinfold_exchange *exchange)
{
	struct pinfold_http_call *call = exchange->call;

	if (!read_body(exchange))
		return;
	evbuffer_drain(call->content, evbuffer_get_length(call->content));
	if (call->body.complete || call->expects_continue || call->refusal.status == 413)
		send_refusal(exchange);
}

static void receive(struct pinfold_exchange *exchange)
{
	struct pinfold_response *response = &exchange->response;
	struct pinfold_http_call *call = exchange->call;
	bool is_silent = !response->head && !evbuffer_get_length(exchange->from_server);

	switch (pinfold_response_pass(response, call, exchange->from_server, exchange->server_ended,
				      exchange->to_client)) {
	case PINFOLD_PROGRESS_MORE:
		break;
	case PINFOLD_PROGRESS_UPGRADED:
		exchange->stage = PINFOLD_STAGE_WEBSOCKET;
		break;
	case PINFOLD_PROGRESS_COMPLETE:
		if (*response->fault.text)
			record(exchange, PINFOLD_RULE_UNSAVED, response->fault.text);
		end_call(exchange, call->closes || response->closes || !call->body.complete ?
					   PINFOLD_STAGE_CLOSING :
					   PINFOLD_STAGE_IDLE);
		break;
	case PINFOLD_PROGRESS_FAILED:
		/* A lost connection is no refusal. The client sees the same, and may try again. */
		if (exchange->server_ended && (is_silent || response->begun))
			end_call(exchange, PINFOLD_STAGE_CLOSING);
		else
			abort_call(exchange, 502, "credential:response", response->fault.text);
		break;
	}
}

static void send_on(struct pinfold_exchange *exchange)
{
	struct pinfold_http_call *call = exchange->call;

	if (!call->body.complete) {
		if (!read_body(exchange))
			return;
		pinfold_body_write(&call->body, call->content, call->body.complete,
				   exchange->to_server);
	}
	receive(exchange);
}

/* A server's frames aren't masked, and the handshake has ruled out compression. */
static void relay_frames(struct pinfold_exchange *exchange)
{
	struct pinfold_http_call *call = exchange->call;

	evbuffer_add_buffer(exchange->to_server, exchange->from_client);
	evbuffer_add_buffer(call->content, exchange->from_server);
	pinfold_scrubber_pass(&call->scrubber, call->content, false);
	evbuffer_add_buffer(exchange->to_client, call->content);
	if (exchange->server_ended)
		end_call(exchange, PINFOLD_STAGE_CLOSING);
}

static void advance(struct pinfold_exchange *exchange)
{
	/* What a server says unasked would be taken for the response to the next request. */
	if (exchange->stage < PINFOLD_STAGE_SENDING &&
	    (exchange->server_ended || evbuffer_get_length(exchange->from_server)))
		end_call(exchange, PINFOLD_STAGE_CLOSING);

	switch (exchange->stage) {
	case PINFOLD_STAGE_IDLE:
		return begin(exchange);
	case PINFOLD_STAGE_JUDGING:
		return judge(exchange);
	case PINFOLD_STAGE_SENDING:
		return send_on(exchange);
	case PINFOLD_STAGE_DRAINING:
		return drain(exchange);
	case PINFOLD_STAGE_WEBSOCKET:
		return relay_frames(exchange);
	case PINFOLD_STAGE_CLOSING:
		evbuffer_drain(exchange->from_client, evbuffer_get_length(exchange->from_client));
		break;
	case PINFOLD_STAGE_ASKING:
		break;
	}
}

void pinfold_exchange_step(struct pinfold_exchange *exchange)
{
	enum pinfold_stage before;

	do {
		before = exchange->stage;
		advance(exchange);
	} while (exchange->stage != before);
}

void pinfold_exchange_clear(struct pinfold_exchange *exchange)
{
	end_call(exchange, PINFOLD_STAGE_CLOSING);
}
