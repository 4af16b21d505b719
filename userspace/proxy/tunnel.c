// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/tunnel.h"

#include <stddef.h>
#include <string.h>

#include "proxy/socks.h"
#include "util/alloc.h"

#define HTTP_SWITCHING 101

static struct pinfold_session *session_of(struct pinfold_relay *relay)
{
	return (struct pinfold_session *)((char *)relay - offsetof(struct pinfold_session, relay));
}

bool pinfold_tunnel_report(struct pinfold_session *session, enum pinfold_finding finding)
{
	const struct pinfold_proxy_config *config = &session->pool->config;
	struct pinfold_ruling ruling = { .verdict = config->ops->breach(config->owner) };
	const char *target = session->attempt.target.text;
	char *reason __free = NULL;

	if (finding == PINFOLD_FINDING_OTHER_HOST) {
		reason = pinfold_format("it was asked for over a connection to %s", target);
		target = session->inspector.claimed.text;
		ruling.rule = "proxy:other-host";
		ruling.reason = reason;
	} else {
		ruling.rule = "proxy:malformed";
		ruling.reason = "its TLS hello or HTTP request is malformed, or longer than 64 KiB";
	}
	return pinfold_session_rule_against(session, target, &ruling);
}

/* A connection carries only one plain HTTP request, so the response must say that it closes. */
static void filter_response(struct pinfold_session *session, struct pinfold_flow *flow)
{
	struct pinfold_span input = pinfold_parse_input(flow->in);
	struct pinfold_http_response response;
	int length = pinfold_http_parse_response(input.at, input.length, &response);

	if (pinfold_parse_failed(length, input)) {
		flow->cleared = PINFOLD_FLOW_ALL;
	} else if (length && response.status >= 200) {
		pinfold_http_write_response(flow->out, &response);
		evbuffer_drain(flow->in, length);
		flow->cleared = PINFOLD_FLOW_ALL;
	} else if (length && response.status == HTTP_SWITCHING && session->upgrade) {
		flow->cleared = session->relay.up.cleared = PINFOLD_FLOW_ALL;
	} else {
		flow->cleared = length;
	}
}

static bool filter(struct pinfold_relay *relay, struct pinfold_flow *flow)
{
	struct pinfold_session *session = session_of(relay);
	enum pinfold_finding finding;

	if (flow == &relay->down) {
		filter_response(session, flow);
		return true;
	}
	finding = pinfold_inspect_flow(&session->inspector, flow);
	if (!finding)
		return true;
	if (pinfold_tunnel_report(session, finding))
		return false;
	pinfold_inspect_waive(&session->inspector, flow);
	return true;
}

static bool permit(struct pinfold_relay *relay)
{
	return !pinfold_session_revoked(session_of(relay));
}

static void ended(struct pinfold_relay *relay)
{
	struct pinfold_session *session = session_of(relay);

	if (session->phase != PINFOLD_PHASE_CLOSING)
		pinfold_session_free(session);
}

static const struct pinfold_relay_ops relay_ops = { filter, permit, ended };

static void forward_request(struct pinfold_session *session)
{
	struct pinfold_flow *up = &session->relay.up;
	struct pinfold_span input = pinfold_parse_input(up->in);
	struct pinfold_http_request head;
	int length = pinfold_http_parse_request(input.at, input.length, &head);
	const struct pinfold_target *target = &session->attempt.target;

	/* Send the host as it was judged, not as the client spelt it. */
	head.authority = (struct pinfold_span){ target->text, strlen(target->text) };
	if (target->port == PINFOLD_HTTP_PORT)
		head.authority.length -= strlen(":80");
	pinfold_http_write_request(up->out, &head,
				   pinfold_session_forwards(session) ? session->upstream->login :
								       NULL);
	pinfold_inspect_last_body(&session->inspector, &head, up);
	evbuffer_drain(up->in, length);
}

void pinfold_tunnel_grant(struct pinfold_session *session)
{
	struct pinfold_relay *relay = &session->relay;

	if (session->dialect == PINFOLD_DIALECT_SOCKS)
		pinfold_socks_write_message(relay->down.out, PINFOLD_SOCKS_GRANTED, "0.0.0.0", 0);
	else
		evbuffer_add_printf(relay->down.out, "HTTP/1.1 200 Connection established\r\n\r\n");
	pinfold_session_send(session->client, relay->down.out);

	relay->down.cleared = PINFOLD_FLOW_ALL;
	/* The label can connect to an allowed address directly, so inspecting gains nothing. */
	if (session->attempt.target.host.is_address)
		relay->up.cleared = PINFOLD_FLOW_ALL;
}

void pinfold_tunnel_start(struct pinfold_session *session)
{
	pinfold_session_read(session, -1, NULL);
	evtimer_del(session->deadline);
	if (session->dialect == PINFOLD_DIALECT_PLAIN)
		forward_request(session);
	else
		pinfold_tunnel_grant(session);
	session->phase = PINFOLD_PHASE_RELAYING;
	pinfold_relay_start(&session->relay, &relay_ops, session->pool->base, session->client,
			    session->server);
}
