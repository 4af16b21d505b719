/* SPDX-License-Identifier: GPL-2.0-only */
/* What a test program sets up around its tests, and the files that each test starts with. */
#ifndef PINFOLD_SELFTESTS_BENCH_H
#define PINFOLD_SELFTESTS_BENCH_H

#include <stdbool.h>

#include "spec.h"
#include "util/macros.h"

#define BENCH	     "/mnt"
#define CGROUPS	     "/sys/fs/cgroup/pinfold-selftest"
#define LABEL_PREFIX "selftest-"
#define WORLD	     "/w"
#define USER	     1000
#define OTHER_USER   1001
#define CONTENT	     "content"

/* Rights to the system, and to the files of pinfold_world_fill() under the name WORLD. */
extern const struct grant pinfold_world_grants[];

/* Mounts BENCH in a private namespace. On exit, removes whatever failed tests left. */
void pinfold_bench_open(void);

/*
 * Stops pinfoldd until the program exits. It leaves the tests' labels alone, so
 * this is only for tests that take its place as the subscriber, or unload the module.
 */
void pinfold_bench_stop_daemon(void);

/* Runs a shell command, which must succeed. */
void pinfold_bench_shell(const char *format, ...) __printf(1, 2);

bool pinfold_kernel_since(int major, int minor);

/* Makes a new folder in @place, and changes to it. */
void pinfold_world_enter(const char *place);

/* Makes the usual files in the current folder. */
void pinfold_world_fill(void);

/* Makes one of USER's files or, if the name ends in a slash, folders. */
void pinfold_world_add(const char *name);

/* Writes to a file that exists, with the result of write(2). */
int pinfold_file_put(const char *path, const char *text);

/* Reads the start of a file, with the result of read(2). */
int pinfold_file_peek(const char *path);

bool pinfold_file_holds(const char *path, const char *text);

#endif
