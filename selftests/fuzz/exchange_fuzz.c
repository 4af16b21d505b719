// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever a client and a server send, the client never gets the secret, and the server gets it only
 * in the named header of a request that the rules name. A byte of 0xff hands the turn to the other.
 */
#include <assert.h>

#include "intercept/exchange.h"
#include "util/alloc.h"

#define REAL "Zq8kWv3Nj5Xr"
#define TURN 0xff

static const char credentials[] =
	"[{\"name\": \"own\", \"env\": \"T\", \"hosts\": [\"a.test\"], \"value\": \"" REAL
	"\", \"adds\": true,\n"
	" \"allow\": [\"* /api/**\", \"POST /graphql\"], \"deny\": [\"* /api/keys\"], \"own\": [\"a/b\"],\n"
	" \"push\": [\"*\"], \"pushable\": [\"a/b\"], \"graphql\": [\"addComment.subjectId\"]}]";

static void record(void *owner __maybe_unused, json_t *fields, bool allowed __maybe_unused)
{
	size_t size = json_dumpb(fields, NULL, 0, JSON_COMPACT);

	assert(size && size < 7500);
}

static void ask(void *owner __maybe_unused, json_t *commands __maybe_unused)
{
}

static const struct pinfold_exchange_ops ops = { record, ask, NULL };

static bool has_secret(struct evbuffer *buffer)
{
	return evbuffer_search(buffer, REAL, strlen(REAL), NULL).pos >= 0;
}

/* Reads what was sent as the server would. A WebSocket's frames aren't requests. */
static void check_requests(struct evbuffer *sent)
{
	for (;;) {
		struct pinfold_span input = { (char *)evbuffer_pullup(sent, -1),
					      evbuffer_get_length(sent) };
		struct pinfold_http_request head;
		int length = pinfold_http_parse_request(input.at, input.length, &head);
		struct evbuffer *content;
		struct pinfold_body body;

		assert(length > 0 || !input.length);
		if (!length || head.upgrade)
			return;
		assert(pinfold_span_is(head.host, "a.test"));
		assert(head.path.length < 9 || memcmp(head.path.at, "/api/keys ", 10));
		evbuffer_drain(sent, length);
		body = (struct pinfold_body){ head.chunked ? PINFOLD_FRAMING_CHUNKS :
							     PINFOLD_FRAMING_LENGTH,
					      .left = head.body };
		content = evbuffer_new();
		assert(pinfold_body_read(&body, sent, content));
		assert(!has_secret(content));
		evbuffer_free(content);
	}
}

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
	json_auto_t *all = json_loads(credentials, 0, NULL), *yes = json_pack("[b]", true);
	struct pinfold_policy policy __cleanup(pinfold_policy_release) = { .forbids_remote_tools =
										   size % 2 };
	struct pinfold_vault vault __cleanup(pinfold_vault_clear) = {};
	struct pinfold_host host = { .name = "a.test" };
	struct evbuffer *buffers[] = { evbuffer_new(), evbuffer_new(), evbuffer_new(),
				       evbuffer_new() };
	struct pinfold_exchange exchange = { { &vault, &host, 443 },	&ops,
					     .from_client = buffers[0], .from_server = buffers[1],
					     .to_server = buffers[2],	.to_client = buffers[3] };
	bool client_knows = false;

	pinfold_hosts_add(&policy.hosts, "model", "a.test");
	policy.hosts.rules->model = true;
	pinfold_vault_set(&vault, &policy, all, NULL);
	for (size_t turn = 0, length; size; turn++, data += length, size -= length) {
		const char *end = memchr(data, TURN, size);

		length = end ? (size_t)(end - data) : size;
		evbuffer_add(buffers[turn % 2], data, length);
		client_knows |= has_secret(exchange.from_client) ||
				(turn % 2 == 0 && memmem(data, length, "Zq8k", 4));
		pinfold_exchange_step(&exchange);
		pinfold_exchange_answer(&exchange, yes);
		length += !!end;
	}
	exchange.server_ended = true;
	pinfold_exchange_step(&exchange);
	if (!client_knows) {
		assert(!has_secret(exchange.to_client));
		check_requests(exchange.to_server);
	}
	pinfold_exchange_clear(&exchange);
	assert(!vault.gathered);
	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		evbuffer_free(buffers[i]);
	return 0;
}
