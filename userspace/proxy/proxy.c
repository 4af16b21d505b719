// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/proxy.h"

#include <event2/listener.h>
#include <signal.h>

#include "intercept/connection.h"
#include "proxy/greet.h"
#include "proxy/resolve.h"
#include "proxy/route.h"
#include "util/alloc.h"
#include "util/file.h"

/* Descriptors for lookups, pipes and whatever else the process does. */
#define SPARE_FILES (2 * PINFOLD_LOOKUPS_MAX + 2 * PINFOLD_PIPES_MAX + 128)

static const struct timeval accept_pause = { .tv_usec = 100000 };

struct pinfold_proxy {
	struct pinfold_session_pool pool;
	unsigned int capacity; /* in sessions */
	struct evconnlistener *listener;
	struct event *resume; /* accepts again after a failure */
	struct sockaddr_in address;
};

/* At the limit, drops the oldest session that has named no host yet or is closing. */
static bool make_room(struct pinfold_proxy *proxy)
{
	struct pinfold_session *session;

	if (proxy->pool.count < proxy->capacity)
		return true;
	for (session = TAILQ_FIRST(&proxy->pool.sessions); session;
	     session = TAILQ_NEXT(session, link)) {
		if (session->phase == PINFOLD_PHASE_GREETING ||
		    session->phase == PINFOLD_PHASE_CLOSING) {
			pinfold_session_free(session);
			return true;
		}
	}
	return false;
}

/* Makes no session, so that clients outside the label can't use up the sessions. */
static void turn_away(int fd, int status, const char *text)
{
	struct evbuffer *out = pinfold_must(evbuffer_new());

	pinfold_http_write_error(out, status, text);
	pinfold_session_send(fd, out);
	evbuffer_free(out);
	pinfold_session_receive(fd, NULL);
	close(fd);
}

static void on_accept(struct evconnlistener *listener __maybe_unused, int fd, struct sockaddr *from,
		      int size __maybe_unused, void *arg)
{
	struct pinfold_proxy *proxy = arg;
	struct pinfold_session *session;
	struct pinfold_client_socket client;

	if (!pinfold_netstack_find_client(&proxy->pool.netstack, (struct sockaddr_in *)from,
					  &proxy->address, &client) ||
	    client.cgroup_id != proxy->pool.config.cgroup_id)
		return turn_away(fd, 403, "Pinfold's proxy serves only its own label");
	if (!make_room(proxy))
		return turn_away(fd, 503, "Pinfold's proxy has too many connections open");

	session = pinfold_session_new(&proxy->pool, fd);
	session->attempt.client = client;
	pinfold_greet_start(session);
}

/* Out of descriptors, the socket stays readable: trying again at once would spin. */
static void on_accept_error(struct evconnlistener *listener, void *arg)
{
	evconnlistener_disable(listener);
	evtimer_add(((struct pinfold_proxy *)arg)->resume, &accept_pause);
}

static void on_resume(int fd __maybe_unused, short what __maybe_unused, void *arg)
{
	evconnlistener_enable(((struct pinfold_proxy *)arg)->listener);
}

static unsigned int claim_capacity(void)
{
	rlim_t files = pinfold_file_raise_limit();

	return MIN((files - MIN(SPARE_FILES, files / 2)) / 2, PINFOLD_PROXY_CONNECTIONS_MAX);
}

struct pinfold_proxy *pinfold_proxy_start(struct event_base *base, int listener,
					  const struct pinfold_proxy_config *config,
					  struct pinfold_error *err)
{
	struct pinfold_proxy *proxy = pinfold_alloc(1, sizeof(*proxy));
	socklen_t size = sizeof(proxy->address);

	signal(SIGPIPE, SIG_IGN);
	proxy->pool.config = *config;
	proxy->pool.base = base;
	proxy->capacity = claim_capacity();
	proxy->pool.resolver = pinfold_resolver_new(base);
	proxy->resume = pinfold_must(evtimer_new(base, on_resume, proxy));
	proxy->listener =
		pinfold_must(evconnlistener_new(base, on_accept, proxy,
						LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0,
						listener));
	evconnlistener_set_error_cb(proxy->listener, on_accept_error);
	getsockname(listener, &proxy->address, &size);
	TAILQ_INIT(&proxy->pool.sessions);

	if (pinfold_netstack_open(&proxy->pool.netstack, err)) {
		pinfold_proxy_free(proxy);
		return NULL;
	}
	return proxy;
}

void pinfold_proxy_answer(struct pinfold_proxy_attempt *attempt,
			  const struct pinfold_ruling *ruling)
{
	pinfold_route_answer((struct pinfold_session *)attempt, ruling);
}

void pinfold_proxy_settle(struct pinfold_proxy *proxy, uint64_t id, const json_t *answers)
{
	struct pinfold_session *session;

	TAILQ_FOREACH(session, &proxy->pool.sessions, link)
		if (session->interception && session->question == id)
			pinfold_interception_answer(session->interception, answers);
}

void pinfold_proxy_review(struct pinfold_proxy *proxy)
{
	struct pinfold_session *session;

	for (session = TAILQ_FIRST(&proxy->pool.sessions); session;
	     session = TAILQ_NEXT(session, link))
		if (session->phase == PINFOLD_PHASE_ROUTING ||
		    session->phase == PINFOLD_PHASE_RELAYING)
			pinfold_session_revoked(session);
}

void pinfold_proxy_free(struct pinfold_proxy *proxy)
{
	if (!proxy)
		return;
	while (!TAILQ_EMPTY(&proxy->pool.sessions))
		pinfold_session_free(TAILQ_FIRST(&proxy->pool.sessions));
	evconnlistener_free(proxy->listener);
	event_free(proxy->resume);
	pinfold_resolver_free(proxy->pool.resolver);
	pinfold_netstack_close(&proxy->pool.netstack);
	pinfold_pipes_release(&proxy->pool.pipes);
	free(proxy);
}
