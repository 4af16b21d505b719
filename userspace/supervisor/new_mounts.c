// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/new_mounts.h"

#include <event2/event.h>
#include <fcntl.h>

#include "control/client.h"
#include "util/alloc.h"

#define RETRY_SECONDS 5

struct pinfold_new_mounts {
	struct pinfold_anchors *anchors;
	const char *label_name;
	int fd;
	struct event *changed;
	struct event *retry;
};

static void refresh(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	const struct timeval pause = { .tv_sec = RETRY_SECONDS };
	struct pinfold_objects anchors __objects = {};
	struct pinfold_control_policy update = {};
	struct pinfold_new_mounts *mounts = data;
	struct pinfold_error err;

	if (!pinfold_anchors_refresh(mounts->anchors, &anchors, &err)) {
		update.contents.objects = anchors.items;
		update.contents.object_count = anchors.count;
		if (!anchors.count ||
		    !pinfold_control_update(mounts->label_name, &update, NULL, &err))
			return;
	}
	/* The loader may be down. Retry without a warning, since the command has the terminal. */
	event_add(mounts->retry, &pause);
}

static void on_edge(evutil_socket_t fd, short what, void *data)
{
	const struct pinfold_new_mounts *mounts = data;

	if (pinfold_anchors_outdated(mounts->anchors))
		refresh(fd, what, data);
}

/*
 * mountinfo is always readable and libevent can't wait for POLLPRI, so the event is
 * edge-triggered. It also fires once at the start, which covers changes since the survey.
 */
struct pinfold_new_mounts *pinfold_new_mounts_start(struct event_base *loop,
						    struct pinfold_anchors *anchors,
						    const char *label_name,
						    struct pinfold_error *err)
{
	struct pinfold_new_mounts *mounts __cleanup(pinfold_new_mounts_freep) =
		pinfold_alloc(1, sizeof(*mounts));

	mounts->fd = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	mounts->anchors = anchors;
	mounts->label_name = label_name;
	mounts->retry = pinfold_must(evtimer_new(loop, refresh, mounts));
	mounts->changed = pinfold_must(event_new(loop, mounts->fd, EV_READ | EV_ET | EV_PERSIST,
						 on_edge, mounts));
	if (mounts->fd < 0 || event_add(mounts->changed, NULL)) {
		pinfold_error_errno(err, "can't follow the mounts");
		return NULL;
	}
	return pinfold_take(mounts);
}

void pinfold_new_mounts_free(struct pinfold_new_mounts *mounts)
{
	event_free(mounts->changed);
	event_free(mounts->retry);
	pinfold_closep(&mounts->fd);
	free(mounts);
}
