// SPDX-License-Identifier: GPL-2.0-only
#include "loader/dispose.h"

#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/time.h>

#include "util/alloc.h"
#include "util/cleanup.h"

struct disposal {
	struct event_base *base;
	pthread_t thread;
	int *fds;
	size_t count;
	int finished;
	event_callback_fn done;
	void *data;
};

static void on_alarm(int signal __maybe_unused)
{
}

/* Files in flight aren't flushed, which leaves lingering, and any signal ends that. */
void pinfold_dispose_socket(int fd)
{
	struct sigaction action = { .sa_handler = on_alarm, .sa_flags = SA_RESTART };
	struct itimerval often = { { .tv_usec = 5000 }, { .tv_usec = 5000 } }, never = {};

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &often, NULL);
	close(fd);
	setitimer(ITIMER_REAL, &never, NULL);
}

static void *close_all(void *data)
{
	struct disposal *disposal = data;
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	for (size_t i = 0; i < disposal->count; i++)
		close(disposal->fds[i]);
	eventfd_write(disposal->finished, 1);
	return NULL;
}

static void on_closed(evutil_socket_t fd, short what, void *data)
{
	struct disposal *disposal = data;

	pthread_join(disposal->thread, NULL);
	disposal->done(fd, what, disposal->data);
	close(fd);
	free(disposal->fds);
	free(disposal);
}

static void on_attempt(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct disposal *disposal = data;

	if (disposal->finished < 0)
		disposal->finished = eventfd(0, EFD_CLOEXEC);
	if (disposal->finished < 0 || pthread_create(&disposal->thread, NULL, close_all, disposal))
		event_base_once(disposal->base, -1, EV_TIMEOUT, on_attempt, disposal,
				&(struct timeval){ .tv_sec = 1 });
	else
		event_base_once(disposal->base, disposal->finished, EV_READ, on_closed, disposal,
				NULL);
}

void pinfold_dispose_fds(struct event_base *base, int *fds, size_t count, event_callback_fn done,
			 void *data)
{
	struct disposal *disposal = pinfold_alloc(1, sizeof(*disposal));

	*disposal = (struct disposal){
		.base = base, .fds = fds, .count = count, .finished = -1, .done = done, .data = data
	};
	on_attempt(-1, 0, disposal);
}
