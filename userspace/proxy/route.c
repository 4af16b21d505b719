// SPDX-License-Identifier: GPL-2.0-only
/* From a request to a connected server: the decision, the lookup, the dial and any upstream. */
#include <string.h>

#include "proxy/dial.h"
#include "proxy/session.h"
#include "util/alloc.h"

void pinfold_route_record(struct pinfold_session *session)
{
	char *rule __free = pinfold_take(session->rule);
	struct pinfold_ruling ruling = { session->verdict, rule, session->reason, session->grant };

	if (rule)
		pinfold_session_record(session, session->request.target.text, &ruling);
}

static void unreachable(struct pinfold_session *session, const char *why)
{
	pinfold_session_fail(session, 502, "Pinfold's proxy can't reach %s%s: %s",
			     session->request.target.text,
			     session->upstream ? " through the upstream proxy" : "", why);
}

static void negotiate(struct pinfold_session *session)
{
	struct pinfold_relay *relay = &session->relay;
	struct pinfold_error err;
	int ret = pinfold_upstream_negotiate(session->upstream, &session->request.target,
					     &session->negotiation, relay->down.in, relay->up.out,
					     &err);

	if (ret < 0)
		unreachable(session, err.text);
	else if (ret)
		pinfold_tunnel_start(session);
	else
		pinfold_session_send(session->server, relay->up.out);
}

static void on_upstream_readable(int fd, short what __maybe_unused, void *arg)
{
	struct pinfold_session *session = arg;

	if (pinfold_session_receive(fd, session->relay.down.in))
		negotiate(session);
	else
		unreachable(session, "it closed the connection");
}

static void on_dialled(void *arg, int fd)
{
	struct pinfold_session *session = arg;

	session->dial = NULL;
	if (fd < 0)
		return unreachable(session, strerror(-fd));
	session->server = fd;
	if (!session->upstream || pinfold_session_forwards(session))
		return pinfold_tunnel_start(session);
	pinfold_session_read(session, fd, on_upstream_readable);
	negotiate(session);
}

static const struct pinfold_target *next_hop(const struct pinfold_session *session)
{
	return session->upstream ? &session->upstream->server : &session->request.target;
}

static void dial(struct pinfold_session *session, const struct pinfold_addresses *addresses)
{
	pinfold_route_record(session);
	session->dial = pinfold_dial_start(session->proxy->base, addresses, next_hop(session)->port,
					   on_dialled, session);
}

/* Dials those of a name's addresses that it may lead to. Nothing looks the name up again. */
static void screen(struct pinfold_session *session, const struct pinfold_addresses *found)
{
	const struct pinfold_proxy_config *config = &session->proxy->config;
	const struct pinfold_target *target = &session->request.target;
	struct pinfold_ruling ruling = { .rule = "proxy:local-address" };
	struct pinfold_addresses usable = {};
	struct pinfold_target address;
	char *reason __free = NULL;
	const char *kind = NULL;

	for (unsigned int i = 0; i < found->count; i++) {
		kind = pinfold_netstack_classify(&session->proxy->netstack, &found->at[i]);
		if (kind)
			pinfold_target_set_address(&address, &found->at[i], target->port);
		if (!kind || config->ops->names(config->owner, &address))
			usable.at[usable.count++] = found->at[i];
	}
	if (usable.count)
		return dial(session, &usable);

	reason = pinfold_format("it leads to %s, which is %s", address.host.name, kind);
	ruling.verdict = config->ops->breach(config->owner);
	ruling.reason = reason;
	ruling.grant = address.text;
	if (!pinfold_session_rule_against(session, target->text, &ruling))
		dial(session, found);
}

static void on_found(void *arg, const struct pinfold_addresses *found, const char *failure)
{
	struct pinfold_session *session = arg;

	session->lookup = NULL;
	if (failure)
		unreachable(session, failure);
	else if (session->upstream)
		dial(session, found);
	else
		screen(session, found);
}

/* To an upstream proxy these would mean its own machine, which is not what was allowed. */
static bool is_local(struct pinfold_session *session)
{
	const struct pinfold_target *target = &session->request.target;
	struct in6_addr address;

	if (!target->host.is_address)
		return pinfold_target_is_within(target, "localhost");
	memcpy(&address, target->host.address, sizeof(address));
	return pinfold_netstack_classify(&session->proxy->netstack, &address);
}

static void set_out(struct pinfold_session *session)
{
	struct pinfold_proxy *proxy = session->proxy;
	struct pinfold_addresses literal = { .count = 1 };
	const struct pinfold_host *host;

	session->upstream = pinfold_upstreams_pick(proxy->config.upstreams,
						   &session->request.target,
						   session->dialect == PINFOLD_DIALECT_PLAIN);
	if (session->upstream && is_local(session))
		session->upstream = NULL;

	host = &next_hop(session)->host;
	if (host->is_address) {
		memcpy(literal.at, host->address, sizeof(*literal.at));
		return dial(session, &literal);
	}
	session->lookup = pinfold_lookup_start(proxy->resolver, host->name, on_found, session);
	if (!session->lookup)
		unreachable(session, "too many names are being looked up");
}

void pinfold_proxy_answer(struct pinfold_proxy_request *request,
			  const struct pinfold_ruling *ruling)
{
	struct pinfold_session *session = (struct pinfold_session *)request;

	if (ruling->verdict == PINFOLD_VERDICT_DENY) {
		pinfold_session_rule_against(session, request->target.text, ruling);
		return;
	}
	session->phase = PINFOLD_PHASE_ROUTING;
	session->verdict = ruling->verdict;
	session->rule = pinfold_strdup(ruling->rule);
	session->reason = ruling->reason ? pinfold_strdup(ruling->reason) : NULL;
	session->grant = ruling->grant ? pinfold_strdup(ruling->grant) : NULL;
	evtimer_add(session->deadline, &session->proxy->config.patience);
	if (!pinfold_session_revoked(session))
		set_out(session);
}

void pinfold_route_start(struct pinfold_session *session)
{
	const struct pinfold_proxy_config *config = &session->proxy->config;

	session->phase = PINFOLD_PHASE_DECIDING;
	pinfold_session_read(session, -1, NULL);
	evtimer_del(session->deadline);
	config->ops->decide(config->owner, &session->request);
}
