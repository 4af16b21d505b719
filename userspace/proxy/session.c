// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/session.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "intercept/connection.h"
#include "proxy/dial.h"
#include "proxy/socks.h"
#include "util/alloc.h"

#define READ_BYTES (16 << 10)

/* How long a client that was refused may go on sending before it gets a reset. */
static const struct timeval linger = { .tv_sec = 2 };

static void on_deadline(int fd __maybe_unused, short what __maybe_unused, void *arg)
{
	struct pinfold_session *session = arg;

	if (session->phase == PINFOLD_PHASE_GREETING)
		pinfold_session_fail(session, 408,
				     "Pinfold's proxy got no whole HTTP or SOCKS request in time");
	else if (session->phase == PINFOLD_PHASE_ROUTING)
		pinfold_session_fail(session, 504, "Pinfold's proxy can't reach %s in time",
				     session->attempt.target.text);
	else
		pinfold_session_free(session);
}

struct pinfold_session *pinfold_session_new(struct pinfold_session_pool *pool, int client)
{
	struct pinfold_session *session = pinfold_alloc(1, sizeof(*session));

	session->pool = pool;
	session->client = client;
	session->server = -1;
	session->inspector.allowed = &session->attempt.target;
	session->deadline = pinfold_must(evtimer_new(pool->base, on_deadline, session));
	pinfold_relay_init(&session->relay, &pool->pipes);
	TAILQ_INSERT_TAIL(&pool->sessions, session, link);
	pool->count++;
	return session;
}

/* Releases all but the client's socket. An allowed attempt is recorded even if it then failed. */
static void halt(struct pinfold_session *session)
{
	pinfold_session_record_pending(session);
	pinfold_session_read(session, -1, NULL);
	pinfold_lookup_cancel(pinfold_take(session->lookup));
	pinfold_dial_cancel(pinfold_take(session->dial));
	pinfold_relay_stop(&session->relay);
	pinfold_interception_free(pinfold_take(session->interception));
	pinfold_closep(&session->server);
}

void pinfold_session_free(struct pinfold_session *session)
{
	halt(session);
	pinfold_relay_release(&session->relay);
	event_free(session->deadline);
	close(session->client);
	TAILQ_REMOVE(&session->pool->sessions, session, link);
	session->pool->count--;
	free(session->rule);
	free(session->reason);
	free(session->grant);
	free(session);
}

void pinfold_session_read(struct pinfold_session *session, int fd, event_callback_fn fn)
{
	if (session->reading)
		event_free(pinfold_take(session->reading));
	if (fd < 0)
		return;
	session->reading =
		pinfold_must(event_new(session->pool->base, fd, EV_READ | EV_PERSIST, fn, session));
	event_add(session->reading, NULL);
}

void pinfold_session_send(int fd, struct evbuffer *out)
{
	if (evbuffer_get_length(out))
		evbuffer_write(out, fd);
	evbuffer_drain(out, evbuffer_get_length(out));
}

bool pinfold_session_receive(int fd, struct evbuffer *in)
{
	char data[READ_BYTES];
	ssize_t got = recv(fd, data, sizeof(data), 0);

	if (got > 0 && in)
		evbuffer_add(in, data, got);
	return got > 0 || (got < 0 && (errno == EAGAIN || errno == EINTR));
}

void pinfold_session_record(struct pinfold_session *session, const char *target,
			    const struct pinfold_ruling *ruling)
{
	const struct pinfold_proxy_config *config = &session->pool->config;

	config->ops->record(config->owner, &session->attempt, target, ruling);
}

void pinfold_session_record_pending(struct pinfold_session *session)
{
	char *rule __free = pinfold_take(session->rule);
	struct pinfold_ruling ruling = { session->verdict, rule, session->reason, session->grant };

	if (rule)
		pinfold_session_record(session, session->attempt.target.text, &ruling);
}

/* Closing with input unread would reset the connection, and the client might lose our answer. */
static void on_leftovers(int fd, short what __maybe_unused, void *session)
{
	if (!pinfold_session_receive(fd, NULL))
		pinfold_session_free(session);
}

void pinfold_session_linger(struct pinfold_session *session)
{
	halt(session);
	shutdown(session->client, SHUT_WR);
	session->phase = PINFOLD_PHASE_CLOSING;
	pinfold_session_read(session, session->client, on_leftovers);
	evtimer_add(session->deadline, &linger);
}

static void write_failure(struct pinfold_session *session, int status, const char *text,
			  struct evbuffer *out)
{
	static const uint8_t tls_access_denied[] = { 21, 3, 3, 0, 2, 2, 49 };

	if (session->phase != PINFOLD_PHASE_RELAYING && session->dialect == PINFOLD_DIALECT_SOCKS)
		pinfold_socks_write_message(out,
					    status == 403 ? PINFOLD_SOCKS_FORBIDDEN :
					    status == 405 ? PINFOLD_SOCKS_UNSUPPORTED :
					    status > 500  ? PINFOLD_SOCKS_UNREACHABLE :
							    PINFOLD_SOCKS_FAILED,
					    "0.0.0.0", 0);
	else if (session->relay.answered)
		return;
	else if (session->inspector.expecting == PINFOLD_EXPECTING_HELLO)
		evbuffer_add(out, tls_access_denied, sizeof(tls_access_denied));
	else if (session->phase != PINFOLD_PHASE_RELAYING ||
		 session->dialect == PINFOLD_DIALECT_PLAIN ||
		 session->inspector.expecting == PINFOLD_EXPECTING_REQUEST)
		pinfold_http_write_error(out, status, text);
}

void pinfold_session_fail(struct pinfold_session *session, int status, const char *format, ...)
{
	char *text __free = NULL;
	va_list args;

	va_start(args, format);
	text = pinfold_vformat(format, args);
	va_end(args);

	halt(session);
	write_failure(session, status, text, session->relay.down.out);
	pinfold_session_send(session->client, session->relay.down.out);
	pinfold_session_linger(session);
}

void pinfold_session_reject(struct pinfold_session *session, int status, const char *reason)
{
	struct pinfold_ruling ruling = { PINFOLD_VERDICT_DENY, "proxy:malformed", reason, NULL };

	pinfold_session_record(session, session->attempt.target.text, &ruling);
	pinfold_session_fail(session, status, "Pinfold's proxy refused the connection: %s", reason);
}

bool pinfold_session_rule_against(struct pinfold_session *session, const char *target,
				  const struct pinfold_ruling *ruling)
{
	char *remedy __free = NULL;

	/* This record replaces a pending "allow". A pending "would-deny" is kept. */
	if (session->verdict == PINFOLD_VERDICT_ALLOW)
		free(pinfold_take(session->rule));
	pinfold_session_record_pending(session);
	pinfold_session_record(session, target, ruling);
	if (ruling->verdict != PINFOLD_VERDICT_DENY)
		return false;

	if (ruling->grant)
		remedy = pinfold_format(strchr(ruling->grant, '[') ?
						". To allow it: pinfold allow %s --host '%s'" :
						". To allow it: pinfold allow %s --host %s",
					session->pool->config.label_name, ruling->grant);
	pinfold_session_fail(session, 403, "Pinfold refused %s: %s%s", target, ruling->reason,
			     remedy ?: "");
	return true;
}

bool pinfold_session_revoked(struct pinfold_session *session)
{
	const struct pinfold_proxy_config *config = &session->pool->config;
	struct pinfold_ruling ruling = {};

	return !pinfold_interception_is_renewing(session->interception) &&
	       config->ops->revoked(config->owner, &session->attempt, &ruling) &&
	       pinfold_session_rule_against(session, session->attempt.target.text, &ruling);
}
