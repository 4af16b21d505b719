/* SPDX-License-Identifier: GPL-2.0-only */
/* What all of pinfoldd shares. It runs in one thread, but for the disposal of descriptors. */
#ifndef PINFOLD_LOADER_DAEMON_H
#define PINFOLD_LOADER_DAEMON_H

#include <event2/event.h>
#include <sys/queue.h>

#include "audit/retention.h"
#include "audit/writer.h"
#include "kernel/kernel.h"

TAILQ_HEAD(pinfold_labels, pinfold_label);

struct pinfold_daemon {
	struct event_base *base;
	struct pinfold_kernel *kernel; /* NULL only while there are no labels */
	struct event *wakes;
	struct event *pruning;
	struct pinfold_labels labels; /* oldest first */

	struct pinfold_rotation rotation;
	struct pinfold_retention retention;
};

static inline void pinfold_timer_set(struct event *timer, unsigned int milliseconds)
{
	struct timeval delay = { milliseconds / 1000, milliseconds % 1000 * 1000 };

	evtimer_add(timer, &delay);
}

static inline void pinfold_event_drop(struct event **event)
{
	if (*event)
		event_free(pinfold_take(*event));
}

#endif
