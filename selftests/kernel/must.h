/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks that work in helpers and in child processes, where the harness's own do not. */
#ifndef PINFOLD_SELFTESTS_MUST_H
#define PINFOLD_SELFTESTS_MUST_H

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* No errno has this value, so a child that gives up is never taken for one that was refused. */
#define GAVE_UP 255

#define give_up(format, ...)                                                          \
	do {                                                                          \
		fprintf(stderr, "# %s:%d: " format "\n", __FILE__, __LINE__,          \
			##__VA_ARGS__);                                               \
		_exit(GAVE_UP);                                                       \
	} while (0)

/* The result of a call that must not fail. */
#define must(call)                                         \
	({                                                 \
		long result_ = (call);                     \
		if (result_ < 0)                           \
			give_up("%s: %m", #call);          \
		result_;                                   \
	})

#define check(condition)                                      \
	do {                                                  \
		if (!(condition))                             \
			give_up("not true: %s", #condition);  \
	} while (0)

/* For as long as it takes: the harness ends a test that runs out of time. */
#define wait_until(condition)        \
	do {                         \
		while (!(condition)) \
			usleep(2000); \
	} while (0)

/* The errno of a call, or 0 if it succeeds. */
#define error_of(call) ((call) < 0 ? errno : 0)

#endif
