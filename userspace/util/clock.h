/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_UTIL_CLOCK_H
#define PINFOLD_UTIL_CLOCK_H

#include <stdint.h>
#include <time.h>

/* Milliseconds since the machine started, with the time for which it was suspended. */
static inline uint64_t pinfold_clock_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

#endif
