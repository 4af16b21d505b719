// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/remount.h"

#include <event2/event.h>
#include <fcntl.h>

#include "survey/anchors.h"
#include "util/alloc.h"

#define RETRY_SECONDS 5

struct pinfold_remount {
	struct pinfold_run *run;
	int fd;
	struct event *changed;
	struct event *retry;
};

static void refresh(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	const struct timeval pause = { .tv_sec = RETRY_SECONDS };
	struct pinfold_objects anchors __objects = {};
	struct pinfold_control_policy update = {};
	struct pinfold_remount *remount = data;
	struct pinfold_run *run = remount->run;
	struct pinfold_error err;

	if (!pinfold_anchors_refresh(run->setup.context.anchors, &anchors, &err)) {
		update.contents.objects = anchors.items;
		update.contents.object_count = anchors.count;
		if (!anchors.count || !pinfold_control_update(run->label.name, &update, NULL, &err))
			return;
	}
	/* The daemon may be down. The terminal is the command's, so this is no time to say so. */
	event_add(remount->retry, &pause);
}

static void on_edge(evutil_socket_t fd, short what, void *data)
{
	const struct pinfold_remount *remount = data;

	if (pinfold_anchors_outdated(remount->run->setup.context.anchors))
		refresh(fd, what, data);
}

/*
 * libevent can't ask for POLLPRI, and mountinfo is always readable. An edge comes
 * with each change, though, and one at the start covers those since the survey.
 */
struct pinfold_remount *pinfold_remount_watch(struct pinfold_run *run, struct pinfold_error *err)
{
	struct pinfold_remount *remount __remount = pinfold_alloc(1, sizeof(*remount));

	remount->fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	remount->run = run;
	remount->retry = pinfold_must(evtimer_new(run->loop, refresh, remount));
	remount->changed = pinfold_must(event_new(run->loop, remount->fd,
						  EV_READ | EV_ET | EV_PERSIST, on_edge, remount));
	if (remount->fd < 0 || event_add(remount->changed, NULL)) {
		pinfold_error_errno(err, "can't watch the mounts");
		return NULL;
	}
	return pinfold_take(remount);
}

void pinfold_remount_free(struct pinfold_remount *remount)
{
	event_free(remount->changed);
	event_free(remount->retry);
	pinfold_closep(&remount->fd);
	free(remount);
}
