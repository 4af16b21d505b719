/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_UTIL_CLOCK_H
#define PINFOLD_UTIL_CLOCK_H

#include <stdint.h>
#include <time.h>

#define PINFOLD_NS_PER_SECOND 1000000000ULL

/* Nanoseconds since the epoch, as in a record. */
static inline uint64_t pinfold_clock_wall_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * PINFOLD_NS_PER_SECOND + now.tv_nsec;
}

/* Milliseconds since the machine started, with the time for which it was suspended. */
static inline uint64_t pinfold_clock_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

#endif
