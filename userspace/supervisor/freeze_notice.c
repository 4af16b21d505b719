// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/freeze_notice.h"

#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "util/alloc.h"

struct pinfold_freeze_notice {
	const char *label_name;
	bool *expected;
	int fd;
	struct event *changed;
	bool frozen;
};

/* The command may have put the terminal in raw mode, or set TOSTOP. */
static void announce(const char *label_name)
{
	const char *line_start = isatty(STDERR_FILENO) ? "\r" : "";
	sigset_t stop, mask;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTTOU);
	pthread_sigmask(SIG_BLOCK, &stop, &mask);
	fprintf(stderr,
		"%1$s\npinfold: %2$s is frozen. In another terminal, 'pinfold report %2$s' shows why;%1$s\n"
		"pinfold: then 'pinfold thaw %2$s' or 'pinfold kill %2$s'%1$s\n",
		line_start, label_name);
	pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static void on_edge(evutil_socket_t fd, short what __maybe_unused, void *data)
{
	struct pinfold_freeze_notice *notice = data;
	char events[256] = {};
	bool frozen = pread(fd, events, sizeof(events) - 1, 0) > 0 && strstr(events, "frozen 1") &&
		      strstr(events, "populated 1");

	if (!frozen)
		*notice->expected = false;
	else if (!notice->frozen && !*notice->expected)
		announce(notice->label_name);
	notice->frozen = frozen;
}

/* cgroup.events is always readable, so wait for it edge-triggered. */
struct pinfold_freeze_notice *pinfold_freeze_notice_start(struct event_base *loop,
							  const struct pinfold_control_label *label,
							  bool *expected, struct pinfold_error *err)
{
	struct pinfold_freeze_notice *notice __cleanup(pinfold_freeze_notice_freep) =
		pinfold_alloc(1, sizeof(*notice));
	char *path __free = pinfold_format("%s/cgroup.events", label->cgroup);

	notice->label_name = label->name;
	notice->expected = expected;
	notice->fd = open(path, O_RDONLY | O_CLOEXEC);
	notice->changed = pinfold_must(event_new(loop, notice->fd, EV_READ | EV_ET | EV_PERSIST,
						 on_edge, notice));
	if (notice->fd < 0 || event_add(notice->changed, NULL)) {
		pinfold_error_errno(err, "can't follow %s", path);
		return NULL;
	}
	return pinfold_take(notice);
}

void pinfold_freeze_notice_free(struct pinfold_freeze_notice *notice)
{
	event_free(notice->changed);
	pinfold_closep(&notice->fd);
	free(notice);
}
