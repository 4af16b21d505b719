// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/greet.h"

#include <string.h>

#include "proxy/route.h"
#include "proxy/socks.h"
#include "proxy/tunnel.h"

static const char bad_host[] = "it names no valid host and port";

static bool asks_for_tls(struct pinfold_span input)
{
	const char *url = memmem(input.at, input.length, " https://", strlen(" https://"));

	return url && url == memchr(input.at, ' ', input.length);
}

static void read_http(struct pinfold_session *session, struct pinfold_span input)
{
	struct pinfold_http_request head;
	int length = pinfold_http_parse_request(input.at, input.length, &head);
	enum pinfold_finding finding;

	if (length == PINFOLD_PARSE_BAD && asks_for_tls(input))
		return pinfold_session_reject(
			session, 400,
			"it asks for an https:// URL without CONNECT, as axios does before 1.16.1");
	if (length == PINFOLD_PARSE_BAD)
		return pinfold_session_reject(session, 400,
					      "it is neither SOCKS5 nor plain, well-formed HTTP/1");
	if (pinfold_parse_failed(length, input))
		return pinfold_session_reject(session, 431, "its head is longer than 64 KiB");
	if (!length)
		return;
	if (!pinfold_target_parse(&session->attempt.target, head.authority,
				  head.connect ? 0 : PINFOLD_HTTP_PORT))
		return pinfold_session_reject(session, 400, bad_host);

	/* A CONNECT's Host field is never sent on, so it needs no check. */
	if (head.connect) {
		evbuffer_drain(session->relay.up.in, length);
	} else {
		session->dialect = PINFOLD_DIALECT_PLAIN;
		session->upgrade = head.upgrade;
		finding = pinfold_inspect_head(&session->inspector, &head);
		if (finding && pinfold_tunnel_report(session, finding))
			return;
	}
	pinfold_route_start(session);
}

static void read_socks_request(struct pinfold_session *session, struct pinfold_span input)
{
	struct pinfold_socks_message message;
	int length = pinfold_socks_parse_message(input.at, input.length, &message);

	if (!length)
		return;
	if (length < 0 || !pinfold_target_set(&session->attempt.target, message.host, message.port))
		return pinfold_session_reject(session, 400, bad_host);
	if (message.code != PINFOLD_SOCKS_CONNECT)
		return pinfold_session_reject(session, 405, "of SOCKS5, only CONNECT is served");
	evbuffer_drain(session->relay.up.in, length);
	pinfold_route_start(session);
}

static void read_socks_greeting(struct pinfold_session *session, struct pinfold_span input)
{
	uint8_t choice[] = { PINFOLD_SOCKS_VERSION, PINFOLD_SOCKS_NO_METHOD };
	bool open;
	int length = pinfold_socks_parse_greeting(input.at, input.length, &open);

	if (length <= 0)
		return;
	if (open)
		choice[1] = PINFOLD_SOCKS_OPEN;
	send(session->client, choice, sizeof(choice), 0);
	session->dialect = PINFOLD_DIALECT_SOCKS;
	if (!open)
		return pinfold_session_reject(session, 400, "its SOCKS5 client insists on a login");
	evbuffer_drain(session->relay.up.in, length);
	read_socks_request(session, pinfold_parse_input(session->relay.up.in));
}

static void on_readable(int fd, short what __maybe_unused, void *arg)
{
	struct pinfold_session *session = arg;
	struct pinfold_span input;

	if (!pinfold_session_receive(fd, session->relay.up.in))
		return pinfold_session_free(session);

	input = pinfold_parse_input(session->relay.up.in);
	if (session->dialect == PINFOLD_DIALECT_SOCKS)
		read_socks_request(session, input);
	else if (input.length && input.at[0] == PINFOLD_SOCKS_VERSION)
		read_socks_greeting(session, input);
	else
		read_http(session, input);
}

void pinfold_greet_start(struct pinfold_session *session)
{
	evtimer_add(session->deadline, &session->pool->config.timeout);
	pinfold_session_read(session, session->client, on_readable);
}
