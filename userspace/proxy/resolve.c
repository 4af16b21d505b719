// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/resolve.h"

#include <errno.h>
#include <event2/event.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "util/alloc.h"
#include "util/clock.h"

/* Connections that come together share a lookup. Each one's addresses are still judged. */
#define SHARE_MS 100

/* A thread shares no memory with the loop: it is sent a name, and sends back one of these. */
struct answer {
	int error;
	struct pinfold_addresses found;
};

struct worker {
	struct event *answered; /* owns the loop's end of the socket pair */
	char *name; /* the last that it was given */
	struct answer answer; /* to that */
	uint64_t answered_at; /* in milliseconds; 0 until the answer has come */
	bool busy;

	LIST_HEAD(, pinfold_lookup) waiting;
};

struct pinfold_lookup {
	pinfold_lookup_fn *done;
	void *arg;

	LIST_ENTRY(pinfold_lookup) link;
};

struct pinfold_resolver {
	struct event_base *base;
	unsigned int count;
	struct worker workers[PINFOLD_LOOKUPS_MAX];
};

static void look_up(const char *name, struct answer *answer)
{
	static const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct pinfold_addresses *found = &answer->found;
	struct addrinfo *list;

	answer->error = getaddrinfo(name, NULL, &hints, &list);
	if (answer->error)
		return;
	for (struct addrinfo *at = list; at && found->count < PINFOLD_LOOKUP_ADDRESSES_MAX;
	     at = at->ai_next) {
		struct in6_addr *address = &found->at[found->count++];

		if (at->ai_family == AF_INET6) {
			*address = ((struct sockaddr_in6 *)at->ai_addr)->sin6_addr;
		} else {
			address->s6_addr16[5] = 0xffff;
			address->s6_addr32[3] =
				((struct sockaddr_in *)at->ai_addr)->sin_addr.s_addr;
		}
	}
	freeaddrinfo(list);
}

static void *work(void *arg)
{
	int fd = (intptr_t)arg;
	char name[NI_MAXHOST];
	ssize_t length;

	while ((length = recv(fd, name, sizeof(name) - 1, 0)) > 0) {
		struct answer answer = {};

		name[length] = 0;
		look_up(name, &answer);
		send(fd, &answer, sizeof(answer), MSG_NOSIGNAL);
	}
	close(fd);
	return NULL;
}

static void on_answer(int fd, short what __maybe_unused, void *arg)
{
	struct worker *worker = arg;
	struct pinfold_lookup *lookup;
	struct answer *answer = &worker->answer;

	if (!worker->answered_at) {
		if (recv(fd, answer, sizeof(*answer), MSG_DONTWAIT) != sizeof(*answer))
			return;
		worker->answered_at = pinfold_clock_ms();
	}
	while ((lookup = LIST_FIRST(&worker->waiting))) {
		struct pinfold_lookup over = *lookup;

		pinfold_lookup_cancel(lookup);
		over.done(over.arg, &answer->found,
			  answer->error ? gai_strerror(answer->error) : NULL);
	}
	worker->busy = false;
}

/* The thread blocks all signals, so that they go to the main thread. */
static int start_thread(int fd)
{
	pthread_attr_t attributes;
	pthread_t thread;
	sigset_t all;
	int ret;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	ret = pthread_attr_setsigmask_np(&attributes, &all) ?:
		      pthread_create(&thread, &attributes, work, (void *)(intptr_t)fd);
	pthread_attr_destroy(&attributes);
	return ret;
}

static struct worker *add_worker(struct pinfold_resolver *resolver)
{
	struct worker *worker = &resolver->workers[resolver->count];
	int ends[2];

	if (resolver->count == PINFOLD_LOOKUPS_MAX ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return NULL;
	if (start_thread(ends[1])) {
		close(ends[0]);
		close(ends[1]);
		return NULL;
	}
	worker->answered = pinfold_must(event_new(resolver->base, ends[0], EV_READ | EV_PERSIST,
						  on_answer, worker));
	event_add(worker->answered, NULL);
	resolver->count++;
	return worker;
}

static bool has_fresh_answer(const struct worker *worker)
{
	return !worker->answer.error && pinfold_clock_ms() - worker->answered_at < SHARE_MS;
}

/* Returns the worker that is looking up @name, or just has; or else gives @name to an idle one. */
static struct worker *assign(struct pinfold_resolver *resolver, const char *name)
{
	struct worker *idle = NULL;

	for (unsigned int i = 0; i < resolver->count; i++) {
		struct worker *worker = &resolver->workers[i];
		bool has_name = worker->name && !strcmp(worker->name, name);

		if (has_name && !worker->busy && has_fresh_answer(worker)) {
			worker->busy = true;
			event_active(worker->answered, EV_READ, 0);
		}
		if (!worker->busy)
			idle = worker;
		else if (has_name)
			return worker;
	}
	idle = idle ?: add_worker(resolver);
	if (!idle || send(event_get_fd(idle->answered), name, strlen(name), MSG_NOSIGNAL) <= 0)
		return NULL;
	free(idle->name);
	idle->name = pinfold_strdup(name);
	idle->answered_at = 0;
	idle->busy = true;
	return idle;
}

struct pinfold_lookup *pinfold_lookup_start(struct pinfold_resolver *resolver, const char *name,
					    pinfold_lookup_fn *done, void *arg)
{
	struct worker *worker = assign(resolver, name);
	struct pinfold_lookup *lookup;

	if (!worker)
		return NULL;
	lookup = pinfold_alloc(1, sizeof(*lookup));
	lookup->done = done;
	lookup->arg = arg;
	LIST_INSERT_HEAD(&worker->waiting, lookup, link);
	return lookup;
}

void pinfold_lookup_cancel(struct pinfold_lookup *lookup)
{
	if (lookup)
		LIST_REMOVE(lookup, link);
	free(lookup);
}

struct pinfold_resolver *pinfold_resolver_new(struct event_base *base)
{
	struct pinfold_resolver *resolver = pinfold_alloc(1, sizeof(*resolver));

	resolver->base = base;
	return resolver;
}

void pinfold_resolver_free(struct pinfold_resolver *resolver)
{
	for (unsigned int i = 0; i < resolver->count; i++) {
		struct worker *worker = &resolver->workers[i];
		int fd = event_get_fd(worker->answered);

		event_free(worker->answered);
		close(fd);
		free(worker->name);
	}
	free(resolver);
}
