// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/route.h"

#include <string.h>

#include "proxy/credential_host.h"
#include "proxy/dial.h"
#include "proxy/tunnel.h"
#include "util/alloc.h"

static void unreachable(struct pinfold_session *session, const char *why)
{
	pinfold_session_fail(session, 502, "Pinfold's proxy can't reach %s%s: %s",
			     session->attempt.target.text,
			     session->upstream ? " through the upstream proxy" : "", why);
}

static void carry(struct pinfold_session *session)
{
	if (!pinfold_credential_host_is(session))
		pinfold_tunnel_start(session);
	else if (!pinfold_credential_host_refuse_plain(session))
		pinfold_credential_host_start(session);
}

static void negotiate(struct pinfold_session *session)
{
	struct pinfold_relay *relay = &session->relay;
	struct pinfold_error err;
	int ret = pinfold_upstream_negotiate(session->upstream, &session->attempt.target,
					     &session->negotiation, relay->down.in, relay->up.out,
					     &err);

	if (ret < 0)
		unreachable(session, err.text);
	else if (ret)
		carry(session);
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
		return carry(session);
	pinfold_session_read(session, fd, on_upstream_readable);
	negotiate(session);
}

static const struct pinfold_target *next_hop(const struct pinfold_session *session)
{
	return session->upstream ? &session->upstream->server : &session->attempt.target;
}

static void dial(struct pinfold_session *session, const struct pinfold_addresses *addresses)
{
	pinfold_session_record_pending(session);
	session->dial = pinfold_dial_start(session->pool->base, addresses, next_hop(session)->port,
					   on_dialled, session);
}

/* Drops local addresses that no rule names, and dials the rest without a second lookup. */
static void screen(struct pinfold_session *session, const struct pinfold_addresses *found)
{
	const struct pinfold_proxy_config *config = &session->pool->config;
	const struct pinfold_target *target = &session->attempt.target;
	struct pinfold_ruling ruling = { .rule = "proxy:local-address" };
	struct pinfold_addresses usable = {};
	struct pinfold_target address;
	char *reason __free = NULL;
	const char *kind = NULL;

	for (unsigned int i = 0; i < found->count; i++) {
		kind = pinfold_netstack_classify(&session->pool->netstack, &found->at[i]);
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

/* A local target bypasses the upstream proxy, which would take it to mean its own machine. */
static bool is_local(struct pinfold_session *session)
{
	const struct pinfold_target *target = &session->attempt.target;
	struct in6_addr address;

	if (!target->host.is_address)
		return pinfold_target_is_within(target, "localhost");
	memcpy(&address, target->host.address, sizeof(address));
	return pinfold_netstack_classify(&session->pool->netstack, &address);
}

static void start_connecting(struct pinfold_session *session)
{
	struct pinfold_session_pool *pool = session->pool;
	struct pinfold_addresses literal = { .count = 1 };
	const struct pinfold_host *host;

	session->upstream = pinfold_upstreams_pick(pool->config.upstreams, &session->attempt.target,
						   session->dialect == PINFOLD_DIALECT_PLAIN);
	if (session->upstream && is_local(session))
		session->upstream = NULL;

	host = &next_hop(session)->host;
	if (host->is_address) {
		memcpy(literal.at, host->address, sizeof(*literal.at));
		return dial(session, &literal);
	}
	session->lookup = pinfold_lookup_start(pool->resolver, host->name, on_found, session);
	if (!session->lookup)
		unreachable(session, "too many names are being looked up");
}

void pinfold_route_answer(struct pinfold_session *session, const struct pinfold_ruling *ruling)
{
	if (ruling->verdict == PINFOLD_VERDICT_DENY) {
		pinfold_session_rule_against(session, session->attempt.target.text, ruling);
		return;
	}
	session->phase = PINFOLD_PHASE_ROUTING;
	session->verdict = ruling->verdict;
	session->rule = pinfold_strdup(ruling->rule);
	session->reason = ruling->reason ? pinfold_strdup(ruling->reason) : NULL;
	session->grant = ruling->grant ? pinfold_strdup(ruling->grant) : NULL;
	evtimer_add(session->deadline, &session->pool->config.timeout);
	if (!pinfold_session_revoked(session) && !pinfold_credential_host_refuse_plain(session))
		start_connecting(session);
}

void pinfold_route_start(struct pinfold_session *session)
{
	const struct pinfold_proxy_config *config = &session->pool->config;

	session->phase = PINFOLD_PHASE_DECIDING;
	pinfold_session_read(session, -1, NULL);
	evtimer_del(session->deadline);
	config->ops->decide(config->owner, &session->attempt);
}
