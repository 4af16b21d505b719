// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/call.h"

#include "credentials/placeholder.h"
#include "intercept/graphql.h"
#include "intercept/remote_tools.h"
#include "intercept/swap.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define SMALL_BODY_MAX (1 << 20)
#define MODEL_BODY_MAX (64 << 20)
#define GATHERED_MAX (256 << 20)
#define HTTPS_PORT 443
#define UPGRADE_REQUIRED 426

static void malformed(struct pinfold_http_call *call, int status, const char *reason)
{
	pinfold_refuse(&call->refusal, status, PINFOLD_RULE_MALFORMED, "%s", reason);
}

static void keep_once(struct pinfold_http_call *call, char **kept, const char *value)
{
	if (*kept)
		malformed(call, 400, "it gives its body two types or encodings");
	else
		*kept = pinfold_strdup(value);
}

static void read_fields(struct pinfold_http_call *call)
{
	struct pinfold_span fields = call->head.fields;
	struct pinfold_http_field field;

	call->closes = pinfold_span_is(call->head.version, "HTTP/1.0");
	while (pinfold_http_next_field(&fields, &field)) {
		char *value __free = pinfold_strndup(field.value.at, field.value.length);

		if (pinfold_span_is(field.name, "Content-Type"))
			keep_once(call, &call->type, value);
		else if (pinfold_span_is(field.name, "Content-Encoding") &&
			 strcasecmp(value, "identity"))
			keep_once(call, &call->encoding, value);
		else if (pinfold_span_is(field.name, "Connection"))
			call->closes |= !!strcasestr(value, "close");
		else if (pinfold_span_is(field.name, "Expect"))
			call->expects_continue = true;
		else if (pinfold_span_is(field.name, "Upgrade"))
			call->is_websocket = !strcasecmp(value, "websocket");
		else if (pinfold_span_is(field.name, "Accept"))
			call->wants_json |= !!strstr(value, "json");
	}
	call->type = call->type ?: pinfold_strdup("");
	call->wants_json |= !!strstr(call->type, "json");
}

static char *authority_of(const struct pinfold_origin *origin)
{
	return pinfold_format(origin->port == HTTPS_PORT ? "%s" : "%s:%u", origin->host->name,
			      origin->port);
}

static bool names_origin(const struct pinfold_http_call *call)
{
	char *text __free = pinfold_strndup(call->head.host.at ?: "", call->head.host.length);
	char *port = text, *name = strsep(&port, ":");
	struct pinfold_host host;

	return !pinfold_host_parse(&host, name) && !strcmp(host.name, call->origin->host->name) &&
	       (!port || atoi(port) == call->origin->port);
}

static void check_line(struct pinfold_http_call *call)
{
	char *target __free = pinfold_strndup(call->head.path.at ?: "", call->head.path.length);
	const char *fault = pinfold_request_path_read(&call->path, target);

	if (call->head.authority.length || !names_origin(call))
		malformed(call, 400, "it names another host than its connection, or none");
	if (fault)
		malformed(call, 400, fault);
	/* The reply to a TRACE is the request itself. */
	if (!pinfold_text_consists_of(call->method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") ||
	    !strcmp(call->method, "TRACE") || !strcmp(call->method, "TRACK"))
		malformed(call, 405, "its method isn't one that may carry a credential");
	/* A server that ignores such a body would take it for the next request. */
	if ((call->head.chunked || call->head.body) &&
	    (call->is_websocket || !strcmp(call->method, "GET") || !strcmp(call->method, "HEAD")))
		malformed(call, 400, "a GET or a HEAD has no body");
}

static void judge_by(struct pinfold_http_call *call, json_t *credential,
		     const struct pinfold_request_line *line)
{
	enum pinfold_call_kind kind = pinfold_limits_judge(credential, line, call->type,
							   &call->refusal);

	if (call->credential && call->credential != credential && (kind || call->kind))
		malformed(call, 400, "it has two credentials, and needs the rules of one");
	call->credential = credential;
	call->kind = kind;
}

/* Each credential that it carries must allow it. With none, one of the server's must. */
static void judge_head(struct pinfold_http_call *call, const json_t *used,
		       const struct pinfold_request_line *line)
{
	json_t *credential, *chosen = NULL, *first = NULL;
	size_t i;

	json_array_foreach(used, i, credential)
		judge_by(call, credential, line);
	json_array_foreach(call->candidates, i, credential) {
		struct pinfold_refusal refusal __cleanup(pinfold_refusal_clear) = {};

		if (call->credential)
			return;
		if (pinfold_limits_is_astray(credential, line))
			continue;
		first = first ?: credential;
		pinfold_limits_judge(credential, line, call->type, &refusal);
		if (!chosen && !refusal.status)
			chosen = credential;
	}
	judge_by(call,
		 json_array_get(call->renewable, 0) ?:
			 chosen			    ?:
			 first			    ?:
						      json_array_get(call->candidates, 0),
		 line);
}

void pinfold_http_call_note_secrets(struct pinfold_http_call *call)
{
	json_t *credential, *secret;
	const char *name;
	size_t i;

	json_array_foreach(call->candidates, i, credential) {
		json_t *secrets = pinfold_vault_secrets(credential);

		json_object_foreach(secrets, name, secret) {
			char *placeholder __free =
				pinfold_placeholder_make(name, json_string_value(secret));

			pinfold_scrubber_add(&call->scrubber, json_string_value(secret),
					     placeholder);
		}
	}
}

/* Returns whether one is an MCP server's login. */
static bool find_renewable(struct pinfold_http_call *call, const struct pinfold_request_line *line)
{
	bool has_server = false;
	json_t *credential;
	size_t i;

	call->renewable = pinfold_must(json_array());
	json_array_foreach(call->candidates, i, credential) {
		if (!pinfold_limits_is_renewal(credential, line, call->type))
			continue;
		json_array_append(call->renewable, credential);
		has_server |= !!json_object_get(json_object_get(credential, "login"), "server");
	}
	return has_server;
}

static void swap_and_judge(struct pinfold_http_call *call)
{
	const struct pinfold_origin *origin = call->origin;
	const struct pinfold_policy *policy = origin->vault->policy;
	const struct pinfold_host_rule *rule = pinfold_hosts_find(&policy->hosts, origin->host,
								  origin->port);
	const struct pinfold_request_line line = { call->method, origin->host->name, &call->path };
	json_auto_t *used = pinfold_must(json_array());
	bool has_passed = false, names_client = find_renewable(call, &line);

	pinfold_http_call_note_secrets(call);
	pinfold_swap_fields(&(struct pinfold_swap){ call->candidates, origin->vault->passed, &line,
						    names_client, call->fields, used, &has_passed,
						    &call->scrubber, &call->refusal },
			    call->head.fields);
	if (names_client && (json_array_size(used) || has_passed))
		malformed(call, 400, "it may renew a login, but carries a token");
	/* A secret that was passed as it is has no limits. */
	if (json_array_size(used) || !has_passed)
		judge_head(call, used, &line);
	call->checks_tools = policy->forbids_remote_tools && rule && rule->model && !call->kind;
	/* Codex falls back to HTTP at once on this status. */
	if (call->is_websocket && (call->checks_tools || call->kind))
		pinfold_refuse(&call->refusal, UPGRADE_REQUIRED, PINFOLD_RULE_REMOTE_TOOLS,
			       "what a WebSocket carries can't be checked; use plain requests");
}

struct pinfold_http_call *pinfold_http_call_new(const struct pinfold_origin *origin,
						struct pinfold_span text)
{
	struct pinfold_http_call *call = pinfold_alloc(1, sizeof(*call));
	int length;

	call->origin = origin;
	call->content = pinfold_must(evbuffer_new());
	call->fields = pinfold_must(evbuffer_new());
	call->text = memcpy(pinfold_alloc(text.length + 1, 1), text.at, text.length);
	call->candidates = pinfold_vault_find(origin->vault, origin->host, origin->port);
	length = pinfold_http_parse_request(call->text, text.length, &call->head);
	if (length <= 0)
		call->head = (struct pinfold_http_request){};
	if (pinfold_text_starts(call->text, "PRI * HTTP/2"))
		malformed(call, 505,
			  "it is HTTP/2, and a credential's host is served only HTTP/1.1");
	if (length <= 0)
		malformed(call, length ? 400 : 431,
			  "it isn't well-formed HTTP/1, or its head is longer than 64 KiB");
	if (!call->candidates)
		malformed(call, 503, "the host's credential was withdrawn; try again");

	call->method = pinfold_strndup(call->head.method.at ?: "",
				       MIN(call->head.method.length, 32));
	call->body.framing = call->head.chunked ? PINFOLD_FRAMING_CHUNKS : PINFOLD_FRAMING_LENGTH;
	call->body.left = call->head.body;
	read_fields(call);
	check_line(call);
	if (!call->refusal.status)
		swap_and_judge(call);
	return call;
}

void pinfold_http_call_free(struct pinfold_http_call *call)
{
	pinfold_renewal_clear(&call->renewal);
	pinfold_push_clear(&call->push);
	pinfold_scrubber_clear(&call->scrubber);
	pinfold_refusal_clear(&call->refusal);
	pinfold_request_path_clear(&call->path);
	json_decref(call->doubtful);
	json_decref(call->graphql_keys);
	json_decref(call->candidates);
	json_decref(call->renewable);
	evbuffer_free(call->content);
	evbuffer_free(call->fields);
	free(call->method);
	free(call->text);
	free(call->type);
	free(call->encoding);
	free(call);
}

char *pinfold_http_call_place(const struct pinfold_http_call *call)
{
	return pinfold_format("%s:%u%s?%s", call->origin->host->name, call->origin->port,
			      call->path.sent, call->path.query);
}

static struct pinfold_span content_of(struct pinfold_http_call *call)
{
	return (struct pinfold_span){ (char *)evbuffer_pullup(call->content, -1) ?: "",
				      evbuffer_get_length(call->content) };
}

static void refuse_commands(struct pinfold_http_call *call)
{
	void *first = json_object_iter(call->push.reasons);

	if (first)
		pinfold_refuse(&call->refusal, 403, pinfold_json_string(call->credential, "name"),
			       "%s", json_string_value(json_object_iter_value(first)));
}

/* The commands are read even after a refusal, so that git can be told of it ref by ref. */
static enum pinfold_wait judge_push(struct pinfold_http_call *call)
{
	struct pinfold_span content = content_of(call);
	int length = pinfold_push_parse(&call->push, content.at,
					MIN(content.length, PINFOLD_PUSH_BYTES_MAX));
	char *place __free = pinfold_http_call_place(call);

	if (!length && !call->body.complete && content.length < PINFOLD_PUSH_BYTES_MAX)
		return PINFOLD_WAIT_BODY;
	if (length <= 0) {
		pinfold_push_clear(&call->push);
		malformed(call, 400,
			  "the push is malformed or signed, or its commands take more than 1 MiB");
	}
	if (call->refusal.status)
		return PINFOLD_WAIT_NOTHING;
	call->doubtful = pinfold_push_judge(&call->push, call->credential,
					    call->origin->vault->known, place);
	refuse_commands(call);
	return json_array_size(call->doubtful) && !call->refusal.status ? PINFOLD_WAIT_ANCESTRY :
									  PINFOLD_WAIT_NOTHING;
}

void pinfold_http_call_settle(struct pinfold_http_call *call, const json_t *answers)
{
	for (size_t i = 0; i < json_array_size(call->doubtful); i++)
		if (!json_is_true(json_array_get(answers, i)))
			pinfold_push_refuse_forced(&call->push, json_array_get(call->doubtful, i));
	refuse_commands(call);
}

static enum pinfold_wait judge_renewal(struct pinfold_http_call *call)
{
	if (!call->renewal.credential) {
		pinfold_renewal_read(&call->renewal, call->renewable, call->type, content_of(call),
				     &call->refusal);
		pinfold_limits_judge_renewal(call->renewal.credential, call->path.segmented,
					     &call->refusal);
	}
	call->credential = call->renewal.credential;
	if (call->refusal.status)
		return PINFOLD_WAIT_NOTHING;
	if (!pinfold_renewal_lock(&call->renewal))
		return PINFOLD_WAIT_LOCK;
	pinfold_renewal_check_file(&call->renewal, &call->refusal);
	pinfold_renewal_write(&call->renewal, call->content);
	/* Nothing may interrupt a renewal, so nothing may follow it unchecked. */
	call->closes = true;
	pinfold_http_call_note_secrets(call);
	call->body.framing = PINFOLD_FRAMING_LENGTH;
	call->head.body = evbuffer_get_length(call->content);
	return PINFOLD_WAIT_NOTHING;
}

static void judge_graphql(struct pinfold_http_call *call)
{
	/* A server may merge the query into the body's parameters, or read the body as a form. */
	if (*call->path.query || !pinfold_text_starts(call->type, "application/json"))
		malformed(call, 400,
			  "a GraphQL request is a POST of JSON, with no query in its URL");
	call->graphql_keys = pinfold_graphql_judge(call->credential, call->origin->vault->known,
						   content_of(call), &call->refusal);
}

enum pinfold_wait pinfold_http_call_judge(struct pinfold_http_call *call)
{
	if (!call->kind && !call->checks_tools)
		return PINFOLD_WAIT_NOTHING;
	if (call->encoding)
		malformed(call, 415, "its body is compressed, so it can't be checked");
	if (call->kind == PINFOLD_CALL_PUSH && !call->encoding)
		return judge_push(call);
	if (MAX(call->head.body, evbuffer_get_length(call->content)) >
		    (call->kind ? SMALL_BODY_MAX : MODEL_BODY_MAX) ||
	    call->origin->vault->gathered > GATHERED_MAX)
		malformed(call, 413, "its body is too large to check");
	if (call->refusal.status)
		return PINFOLD_WAIT_NOTHING;
	if (!call->body.complete)
		return PINFOLD_WAIT_BODY;

	if (call->kind == PINFOLD_CALL_RENEWAL)
		return judge_renewal(call);
	if (call->kind == PINFOLD_CALL_GRAPHQL)
		judge_graphql(call);
	else
		pinfold_remote_tools_judge(content_of(call), &call->refusal);
	return PINFOLD_WAIT_NOTHING;
}

void pinfold_http_call_write_head(const struct pinfold_http_call *call, struct evbuffer *out)
{
	char *authority __free = authority_of(call->origin);

	evbuffer_add_printf(out, "%s %.*s %.*s\r\nHost: %s\r\nAccept-Encoding: identity\r\n",
			    call->method, (int)call->head.path.length, call->head.path.at,
			    (int)call->head.version.length, call->head.version.at, authority);
	evbuffer_add(out, evbuffer_pullup(call->fields, -1), evbuffer_get_length(call->fields));
	if (call->body.framing == PINFOLD_FRAMING_CHUNKS)
		evbuffer_add_printf(out, "Transfer-Encoding: chunked\r\n");
	else if (call->head.framed)
		evbuffer_add_printf(out, "Content-Length: %llu\r\n",
				    (unsigned long long)call->head.body);
	evbuffer_add_printf(out, "%s\r\n",
			    call->is_websocket ? "Connection: Upgrade\r\nUpgrade: websocket\r\n" :
			    call->closes       ? "Connection: close\r\n" :
						 "");
}

void pinfold_http_call_write_refusal(const struct pinfold_http_call *call, struct evbuffer *out)
{
	char *text __free = pinfold_format("Pinfold refused this request: %s [%s]",
					   call->refusal.reason, call->refusal.rule);
	char *escaped __free = pinfold_text_escape(text);
	struct evbuffer *body = pinfold_must(evbuffer_new());
	const char *type = "text/plain; charset=utf-8";
	int status = call->refusal.status;

	/* Git sends an empty push ahead of a large one, and would show no reason if that failed. */
	if (call->push.commands) {
		status = 200;
		type = "application/x-git-receive-pack-result";
		pinfold_push_write_report(&call->push, call->refusal.reason, body);
	} else if (call->wants_json) {
		/* gh and the models' clients show the first member, and npm the second. */
		json_auto_t *json = json_pack("{ss ss}", "message", escaped, "error", escaped);
		char *dumped __free = pinfold_must(json_dumps(json, 0));

		type = "application/json";
		evbuffer_add_printf(body, "%s\n", dumped);
	} else {
		evbuffer_add_printf(body, "%s\n", escaped);
	}
	evbuffer_add_printf(
		out,
		"HTTP/1.1 %d Refused by Pinfold\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: close\r\n\r\n",
		status, type, evbuffer_get_length(body));
	if (strcmp(call->method, "HEAD"))
		evbuffer_add_buffer(out, body);
	evbuffer_free(body);
}
