// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/dial.h"

#include <errno.h>
#include <event2/event.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "proxy/tcp.h"
#include "util/alloc.h"

/* How long one address is tried before the next is tried too, as RFC 8305 recommends. */
static const struct timeval head_start = { .tv_usec = 250000 };

struct pinfold_dial {
	struct pinfold_addresses addresses;
	uint16_t port;
	pinfold_dial_fn *done;
	void *arg;
	struct event *next; /* starts another attempt */
	struct event *attempts[PINFOLD_LOOKUP_ADDRESSES_MAX]; /* each owns its socket */
	unsigned int started, failed;
};

static int start_connect(const struct in6_addr *address, uint16_t port)
{
	struct sockaddr_in6 six = { AF_INET6, htons(port), .sin6_addr = *address };
	struct sockaddr_in four = { AF_INET, htons(port), .sin_addr = { address->s6_addr32[3] } };
	bool ipv4 = IN6_IS_ADDR_V4MAPPED(address);
	int fd = socket(ipv4 ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int error;

	if (fd < 0)
		return -errno;
	pinfold_tcp_tune(fd);
	if (!(ipv4 ? connect(fd, &four, sizeof(four)) : connect(fd, &six, sizeof(six))) ||
	    errno == EINPROGRESS)
		return fd;
	error = errno;
	close(fd);
	return -error;
}

static void finish(struct pinfold_dial *dial, int fd)
{
	pinfold_dial_fn *done = dial->done;
	void *arg = dial->arg;

	pinfold_dial_cancel(dial);
	done(arg, fd);
}

static void fail_attempt(struct pinfold_dial *dial, int error)
{
	if (++dial->failed == dial->addresses.count)
		finish(dial, -error);
	else
		event_active(dial->next, EV_TIMEOUT, 0);
}

static void on_outcome(int fd, short what __maybe_unused, void *arg)
{
	struct pinfold_dial *dial = arg;
	struct event **attempt = dial->attempts;
	socklen_t size = sizeof(int);
	int error = EIO;

	while (!*attempt || event_get_fd(*attempt) != fd)
		attempt++;
	event_free(*attempt);
	*attempt = NULL;

	getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &size);
	if (error) {
		close(fd);
		fail_attempt(dial, error);
	} else {
		finish(dial, fd);
	}
}

static void on_next(int unused __maybe_unused, short what __maybe_unused, void *arg)
{
	struct pinfold_dial *dial = arg;
	unsigned int index = dial->started;
	int fd;

	if (index == dial->addresses.count)
		return;
	dial->started++;
	fd = start_connect(&dial->addresses.at[index], dial->port);
	if (fd < 0) {
		fail_attempt(dial, -fd);
		return;
	}
	dial->attempts[index] =
		pinfold_must(event_new(event_get_base(dial->next), fd, EV_WRITE, on_outcome, dial));
	event_add(dial->attempts[index], NULL);
	evtimer_add(dial->next, &head_start);
}

struct pinfold_dial *pinfold_dial_start(struct event_base *base,
					const struct pinfold_addresses *addresses, uint16_t port,
					pinfold_dial_fn *done, void *arg)
{
	struct pinfold_dial *dial = pinfold_alloc(1, sizeof(*dial));

	*dial = (struct pinfold_dial){ *addresses, port, done, .arg = arg };
	dial->next = pinfold_must(evtimer_new(base, on_next, dial));
	event_active(dial->next, EV_TIMEOUT, 0);
	return dial;
}

void pinfold_dial_cancel(struct pinfold_dial *dial)
{
	if (!dial)
		return;
	for (unsigned int i = 0; i < dial->started; i++) {
		if (dial->attempts[i]) {
			int fd = event_get_fd(dial->attempts[i]);

			event_free(dial->attempts[i]);
			close(fd);
		}
	}
	event_free(dial->next);
	free(dial);
}
