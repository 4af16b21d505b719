/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Replaces the clocks of a test program and of its libevent with ones that the test moves.
 * Include it in one file of the program.
 */
#ifndef PINFOLD_FAKE_CLOCK_H
#define PINFOLD_FAKE_CLOCK_H

#include <event2/event.h>
#include <time.h>

static time_t fake_clock_awake = 1000;
static time_t fake_clock_suspended; /* CLOCK_MONOTONIC, and so libevent, leaves this out */

int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	*tp = (struct timespec){ .tv_sec = fake_clock_awake };
	if (clock_id == CLOCK_BOOTTIME)
		tp->tv_sec += fake_clock_suspended;
	return 0;
}

/* Lets @seconds go by, one at a time, and runs the timers of @loop as they come due. */
static inline void fake_clock_wait(struct event_base *loop, unsigned int seconds)
{
	while (seconds--) {
		fake_clock_awake++;
		event_base_loop(loop, EVLOOP_NONBLOCK);
	}
}

#endif
