/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What /proc says about a process that may be stopping. */
#ifndef PINFOLD_SUPERVISOR_PROCESS_STATE_H
#define PINFOLD_SUPERVISOR_PROCESS_STATE_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether @pid is stopped by a signal or a tracer. */
bool pinfold_process_is_stopped(pid_t pid);

/* Whether @pid is running, or is asleep with a handler for SIGTSTP. */
bool pinfold_process_may_be_handling_stop(pid_t pid);

#endif
