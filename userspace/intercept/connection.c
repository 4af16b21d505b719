// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/connection.h"

#include <event2/bufferevent.h>
#include <event2/bufferevent_ssl.h>
#include <openssl/err.h>

#include "credentials/login_file.h"
#include "util/alloc.h"

/* Reading from one side pauses while this much waits for the other. */
#define BACKLOG_BYTES (256 << 10)

/* A deferred callback runs outside OpenSSL's calls, so it may free the connection. */
#define OPTIONS BEV_OPT_DEFER_CALLBACKS

static const struct timeval retry_pause = { .tv_usec = 100000 };
static const struct timeval patience = { .tv_sec = PINFOLD_RENEWAL_SECONDS };

struct side {
	SSL *ssl;
	struct bufferevent *events;
	bool connected, ended;
};

struct pinfold_interception {
	struct pinfold_exchange exchange;
	struct pinfold_tls_contexts *contexts;
	const struct pinfold_interception_ops *ops;
	void *owner;
	struct side client, server;
	struct event *retry;
};

static size_t backlog(struct evbuffer *buffer)
{
	return evbuffer_get_length(buffer);
}

static void set_reading(struct side *side, bool wanted)
{
	if (!side->ended && wanted != !!(bufferevent_get_enabled(side->events) & EV_READ))
		(wanted ? bufferevent_enable : bufferevent_disable)(side->events, EV_READ);
}

/* This may free @interception. */
static void step(struct pinfold_interception *interception)
{
	struct pinfold_exchange *exchange = &interception->exchange;
	bool was_renewing = pinfold_exchange_is_renewing(exchange), is_renewing, is_closing;

	exchange->server_ended = interception->server.ended;
	if (!interception->client.ended || was_renewing)
		pinfold_exchange_step(exchange);
	is_closing = exchange->stage == PINFOLD_STAGE_CLOSING;
	is_renewing = pinfold_exchange_is_renewing(exchange);
	if (interception->client.ended ?
		    !is_renewing && (interception->server.ended || !backlog(exchange->to_server)) :
		    is_closing && !backlog(exchange->to_client))
		return interception->ops->ended(interception->owner, NULL);

	/* A renewal holds locks that the agent outside waits for. */
	if (was_renewing != is_renewing)
		bufferevent_set_timeouts(interception->server.events,
					 was_renewing ? NULL : &patience, NULL);
	set_reading(&interception->client,
		    is_closing || (backlog(exchange->from_client) < BACKLOG_BYTES &&
				   backlog(exchange->to_server) < BACKLOG_BYTES));
	set_reading(&interception->server,
		    is_renewing || (!is_closing && backlog(exchange->from_server) < BACKLOG_BYTES &&
				    backlog(exchange->to_client) < BACKLOG_BYTES));
}

static void on_progress(struct bufferevent *events __maybe_unused, void *interception)
{
	step(interception);
}

static void on_client_data(struct bufferevent *events __maybe_unused, void *data)
{
	struct pinfold_interception *interception = data;

	if (interception->ops->permit(interception->owner))
		step(interception);
}

static void on_retry(int fd __maybe_unused, short what __maybe_unused, void *data)
{
	on_client_data(NULL, data);
}

/* Returns OpenSSL's first error, which is the cause of the others. */
static unsigned long take_error(struct bufferevent *events)
{
	unsigned long first = 0;

	for (unsigned long error; (error = bufferevent_get_openssl_error(events));)
		first = ERR_GET_LIB(error) ? error : first;
	return first;
}

static void on_client_event(struct bufferevent *events, short what, void *data)
{
	struct pinfold_interception *interception = data;
	int reason = interception->client.connected ? 0 : ERR_GET_REASON(take_error(events));

	if (what & BEV_EVENT_CONNECTED)
		interception->client.connected = true;
	if (what == BEV_EVENT_CONNECTED)
		return;
	if (reason == SSL_R_NO_APPLICATION_PROTOCOL)
		return interception->ops->ended(
			interception->owner,
			"the client insists on HTTP/2, and a credential's host is served only HTTP/1.1");
	if (reason == SSL_R_TLSV1_ALERT_UNKNOWN_CA || reason == SSL_R_SSLV3_ALERT_BAD_CERTIFICATE ||
	    reason == SSL_R_SSLV3_ALERT_CERTIFICATE_UNKNOWN)
		return interception->ops->ended(
			interception->owner,
			"the client doesn't trust this run's certificate; have it use $SSL_CERT_FILE");
	if (reason == SSL_R_HTTP_REQUEST || reason == SSL_R_WRONG_VERSION_NUMBER)
		return interception->ops->ended(interception->owner,
						"a credential's host takes only TLS");
	interception->client.ended = true;
	step(interception);
}

static bool start_side(struct side *side, struct event_base *base, SSL *ssl, int fd,
		       enum bufferevent_ssl_state state)
{
	if (!ssl)
		return false;
	side->ssl = ssl;
	side->events = pinfold_must(bufferevent_openssl_socket_new(base, fd, ssl, state, OPTIONS));
	bufferevent_openssl_set_allow_dirty_shutdown(side->events, true);
	bufferevent_set_max_single_read(side->events, BACKLOG_BYTES);
	bufferevent_set_max_single_write(side->events, BACKLOG_BYTES);
	return true;
}

static void on_server_event(struct bufferevent *events, short what, void *data);

static void accept_client(struct pinfold_interception *interception)
{
	struct pinfold_exchange *exchange = &interception->exchange;
	struct side *client = &interception->client, *server = &interception->server;
	int fd = interception->ops->verified(interception->owner);

	if (!start_side(client, bufferevent_get_base(server->events),
			pinfold_tls_contexts_to_client(interception->contexts,
						       exchange->origin.host->name),
			fd, BUFFEREVENT_SSL_ACCEPTING))
		return interception->ops->ended(interception->owner,
						"this run has no certificate for it");
	exchange->from_client = bufferevent_get_input(client->events);
	exchange->to_client = bufferevent_get_output(client->events);
	exchange->from_server = bufferevent_get_input(server->events);
	exchange->to_server = bufferevent_get_output(server->events);
	bufferevent_setcb(client->events, on_client_data, on_progress, on_client_event,
			  interception);
	bufferevent_setcb(server->events, on_progress, on_progress, on_server_event, interception);
	step(interception);
}

static void distrust(struct pinfold_interception *interception)
{
	long verdict = SSL_get_verify_result(interception->server.ssl);
	unsigned long error = take_error(interception->server.events);
	char *failure __free =
		pinfold_format(verdict != X509_V_OK ? "its certificate isn't trusted: %s" :
						      "TLS with it failed: %s",
			       verdict != X509_V_OK ? X509_verify_cert_error_string(verdict) :
			       ERR_reason_error_string(error) ?:
								"it closed the connection");

	interception->ops->ended(interception->owner, failure);
}

static void on_server_event(struct bufferevent *events __maybe_unused, short what, void *data)
{
	struct pinfold_interception *interception = data;
	bool was_connected = interception->server.connected;

	interception->server.connected |= !!(what & BEV_EVENT_CONNECTED);
	interception->server.ended = what != BEV_EVENT_CONNECTED;
	if (was_connected)
		step(interception);
	else if (interception->server.connected)
		accept_client(interception);
	else
		distrust(interception);
}

static void record(void *data, json_t *fields, bool allowed)
{
	struct pinfold_interception *interception = data;

	interception->ops->record(interception->owner, fields, allowed);
}

static void ask(void *data, json_t *commands)
{
	struct pinfold_interception *interception = data;

	interception->ops->ask(interception->owner, commands);
}

static void retry(void *data)
{
	evtimer_add(((struct pinfold_interception *)data)->retry, &retry_pause);
}

static const struct pinfold_exchange_ops exchange_ops = { record, ask, retry };

struct pinfold_interception *pinfold_interception_start(struct event_base *base,
							struct pinfold_tls_contexts *contexts,
							const struct pinfold_origin *origin,
							int server,
							const struct pinfold_interception_ops *ops,
							void *owner)
{
	struct pinfold_interception *interception __free = pinfold_alloc(1, sizeof(*interception));

	*interception = (struct pinfold_interception){
		.exchange = { *origin, &exchange_ops, .owner = interception },
		.contexts = contexts,
		.ops = ops,
		.owner = owner,
	};
	if (!start_side(&interception->server, base,
			pinfold_tls_contexts_to_server(contexts, origin->host->name), server,
			BUFFEREVENT_SSL_CONNECTING))
		return NULL;
	interception->retry = pinfold_must(evtimer_new(base, on_retry, interception));
	bufferevent_setcb(interception->server.events, NULL, NULL, on_server_event, interception);
	return pinfold_take(interception);
}

void pinfold_interception_answer(struct pinfold_interception *interception, const json_t *answers)
{
	pinfold_exchange_answer(&interception->exchange, answers);
	event_active(interception->retry, EV_TIMEOUT, 1);
}

bool pinfold_interception_is_renewing(const struct pinfold_interception *interception)
{
	return interception && pinfold_exchange_is_renewing(&interception->exchange);
}

static void stop_side(struct side *side)
{
	if (!side->ssl)
		return;
	bufferevent_disable(side->events, EV_READ | EV_WRITE);
	bufferevent_free(side->events);
	/* Without this, OpenSSL won't resume the session. */
	SSL_set_quiet_shutdown(side->ssl, side->ended);
	if (side->connected)
		SSL_shutdown(side->ssl);
	ERR_clear_error();
	SSL_free(side->ssl);
}

void pinfold_interception_free(struct pinfold_interception *interception)
{
	if (!interception)
		return;
	pinfold_exchange_clear(&interception->exchange);
	stop_side(&interception->client);
	stop_side(&interception->server);
	event_free(interception->retry);
	free(interception);
}
