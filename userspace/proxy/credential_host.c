// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/credential_host.h"

#include "intercept/connection.h"
#include "proxy/tunnel.h"
#include "util/alloc.h"

#define RULE "credential:tls"

bool pinfold_credential_host_is(const struct pinfold_session *session)
{
	const struct pinfold_target *target = &session->attempt.target;
	struct pinfold_vault *vault = session->pool->config.vault;
	json_auto_t *found = vault ? pinfold_vault_find(vault, &target->host, target->port) : NULL;

	return found;
}

static void refuse(struct pinfold_session *session, const char *reason)
{
	pinfold_session_rule_against(session, session->attempt.target.text,
				     &(struct pinfold_ruling){ PINFOLD_VERDICT_DENY, RULE, reason,
							       NULL });
}

bool pinfold_credential_host_refuse_plain(struct pinfold_session *session)
{
	if (session->dialect != PINFOLD_DIALECT_PLAIN || !pinfold_credential_host_is(session))
		return false;
	refuse(session, "a credential's host takes only TLS; use https://");
	return true;
}

static int verified(void *data)
{
	struct pinfold_session *session = data;

	evtimer_del(session->deadline);
	pinfold_tunnel_grant(session);
	session->phase = PINFOLD_PHASE_RELAYING;
	/* From here on, a failure can't be told in plain text. */
	session->relay.answered = true;
	return session->client;
}

static bool permit(void *session)
{
	return !pinfold_session_revoked(session);
}

static void record(void *data, json_t *fields, bool allowed)
{
	struct pinfold_session *session = data;
	const struct pinfold_proxy_config *config = &session->pool->config;

	config->ops->record_request(config->owner, &session->attempt, fields, allowed);
}

static void ask(void *data, json_t *commands)
{
	struct pinfold_session *session = data;
	const struct pinfold_proxy_config *config = &session->pool->config;

	session->question = ++session->pool->questions;
	config->ops->ask_ancestry(config->owner, &session->attempt, session->question, commands);
}

static void ended(void *session, const char *failure)
{
	if (failure)
		refuse(session, failure);
	else
		pinfold_session_linger(session);
}

static const struct pinfold_interception_ops ops = { verified, permit, record, ask, ended };

void pinfold_credential_host_start(struct pinfold_session *session)
{
	const struct pinfold_proxy_config *config = &session->pool->config;
	const struct pinfold_origin origin = { config->vault, &session->attempt.target.host,
					       session->attempt.target.port };

	pinfold_session_read(session, -1, NULL);
	if (evbuffer_get_length(session->relay.up.in) ||
	    evbuffer_get_length(session->relay.down.in))
		return refuse(session, "data came before the tunnel was granted");
	session->interception = pinfold_interception_start(session->pool->base, config->tls,
							   &origin, session->server, &ops, session);
	if (!session->interception)
		refuse(session, "TLS can't be set up for its name");
}
