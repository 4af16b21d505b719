// SPDX-License-Identifier: GPL-2.0-only
/* The listening socket, and who gets past it. */
#include <event2/listener.h>
#include <signal.h>

#include "proxy/dial.h"
#include "proxy/session.h"
#include "util/alloc.h"
#include "util/file.h"

/* Descriptors for lookups, pipes and whatever else the process does. */
#define SPARE_FILES (2 * PINFOLD_LOOKUPS_MAX + 2 * PINFOLD_PIPES_MAX + 128)

static const struct timeval accept_pause = { .tv_usec = 100000 };

int pinfold_proxy_listen(uint16_t *port, struct pinfold_error *err)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd __close = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	socklen_t size = sizeof(address);

	if (fd < 0 || bind(fd, &address, size) || listen(fd, PINFOLD_PROXY_CONNECTIONS_MAX) ||
	    getsockname(fd, &address, &size))
		return pinfold_error_errno(err, "the proxy can't listen on 127.0.0.1");
	pinfold_dial_tune(fd);
	*port = ntohs(address.sin_port);
	return pinfold_take_fd(&fd);
}

/* Connections that have asked for nothing must not crowd out one that will. */
static bool make_room(struct pinfold_proxy *proxy)
{
	struct pinfold_session *session;

	if (proxy->count < proxy->capacity)
		return true;
	for (session = TAILQ_FIRST(&proxy->sessions); session;
	     session = TAILQ_NEXT(session, link)) {
		if (session->phase == PINFOLD_PHASE_GREETING ||
		    session->phase == PINFOLD_PHASE_CLOSING) {
			pinfold_session_free(session);
			return true;
		}
	}
	return false;
}

/* Costs no session, and so nothing that an outsider could use up. */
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
	struct pinfold_peer peer;

	if (!pinfold_netstack_find_peer(&proxy->netstack, (struct sockaddr_in *)from,
					&proxy->address, &peer) ||
	    peer.cgroup != proxy->config.cgroup)
		return turn_away(fd, 403, "Pinfold's proxy serves only its own label");
	if (!make_room(proxy))
		return turn_away(fd, 503, "Pinfold's proxy has too many connections open");

	session = pinfold_session_new(proxy, fd);
	session->request.peer = peer;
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
	proxy->config = *config;
	proxy->base = base;
	proxy->capacity = claim_capacity();
	proxy->resolver = pinfold_resolver_new(base);
	proxy->resume = pinfold_must(evtimer_new(base, on_resume, proxy));
	proxy->listener =
		pinfold_must(evconnlistener_new(base, on_accept, proxy,
						LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, 0,
						listener));
	evconnlistener_set_error_cb(proxy->listener, on_accept_error);
	getsockname(listener, &proxy->address, &size);
	TAILQ_INIT(&proxy->sessions);

	if (pinfold_netstack_open(&proxy->netstack, err)) {
		pinfold_proxy_free(proxy);
		return NULL;
	}
	return proxy;
}

void pinfold_proxy_review(struct pinfold_proxy *proxy)
{
	struct pinfold_session *session;

	for (session = TAILQ_FIRST(&proxy->sessions); session; session = TAILQ_NEXT(session, link))
		if (session->phase == PINFOLD_PHASE_ROUTING ||
		    session->phase == PINFOLD_PHASE_RELAYING)
			pinfold_session_revoked(session);
}

void pinfold_proxy_free(struct pinfold_proxy *proxy)
{
	if (!proxy)
		return;
	while (!TAILQ_EMPTY(&proxy->sessions))
		pinfold_session_free(TAILQ_FIRST(&proxy->sessions));
	evconnlistener_free(proxy->listener);
	event_free(proxy->resume);
	pinfold_resolver_free(proxy->resolver);
	pinfold_netstack_close(&proxy->netstack);
	pinfold_pipes_release(&proxy->pipes);
	free(proxy);
}
