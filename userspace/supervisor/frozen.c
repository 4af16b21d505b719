// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/frozen.h"

#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "util/alloc.h"

struct pinfold_frozen {
	struct pinfold_run *run;
	int fd;
	struct event *changed;
	bool frozen;
};

/* The terminal is the command's: it may be raw, and may stop others who write to it. */
static void announce(const char *label)
{
	const char *line_start = isatty(STDERR_FILENO) ? "\r" : "";
	sigset_t stop, mask;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTTOU);
	pthread_sigmask(SIG_BLOCK, &stop, &mask);
	fprintf(stderr,
		"%1$s\npinfold: %2$s is frozen. In another terminal, 'pinfold report %2$s' shows why;%1$s\n"
		"pinfold: then 'pinfold thaw %2$s' or 'pinfold kill %2$s'%1$s\n",
		line_start, label);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void on_edge(evutil_socket_t fd, short what __maybe_unused, void *data)
{
	struct pinfold_frozen *watch = data;
	char events[256] = {};
	bool frozen = pread(fd, events, sizeof(events) - 1, 0) > 0 && strstr(events, "frozen 1") &&
		      strstr(events, "populated 1");

	if (!frozen)
		watch->run->child.left_stopped = false;
	else if (!watch->frozen && !watch->run->child.left_stopped)
		announce(watch->run->label.name);
	watch->frozen = frozen;
}

/* The file is always readable, and each change comes as an edge. */
struct pinfold_frozen *pinfold_frozen_watch(struct pinfold_run *run, struct pinfold_error *err)
{
	struct pinfold_frozen *watch __frozen = pinfold_alloc(1, sizeof(*watch));
	char *path __free = pinfold_format("%s/cgroup.events", run->label.cgroup);

	watch->run = run;
	watch->fd = open(path, O_RDONLY | O_CLOEXEC);
	watch->changed = pinfold_must(event_new(run->loop, watch->fd, EV_READ | EV_ET | EV_PERSIST,
						on_edge, watch));
	if (watch->fd < 0 || event_add(watch->changed, NULL)) {
		pinfold_error_errno(err, "can't watch %s", path);
		return NULL;
	}
	return pinfold_take(watch);
}

void pinfold_frozen_free(struct pinfold_frozen *watch)
{
	event_free(watch->changed);
	pinfold_closep(&watch->fd);
	free(watch);
}
