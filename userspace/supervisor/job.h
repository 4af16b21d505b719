/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stops the whole label with the shell's job. A stop signal reaches one process
 * group, and a process outside that group could go on reading the terminal.
 */
#ifndef PINFOLD_SUPERVISOR_JOB_H
#define PINFOLD_SUPERVISOR_JOB_H

#include "launch/run.h"

/*
 * The command has been stopped by the signal @number. Stops its label and the
 * supervisor too, and returns once the supervisor has been continued.
 * *@waker is then the pid of a helper that may have sent the SIGCONT.
 */
void pinfold_job_stop(struct pinfold_run *run, int number, pid_t *waker);

#endif
