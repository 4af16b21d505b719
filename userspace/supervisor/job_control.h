/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Stops the whole label when the shell stops the job. A stop signal reaches only one process
 * group, and a process outside that group could go on reading the terminal.
 */
#ifndef PINFOLD_SUPERVISOR_JOB_CONTROL_H
#define PINFOLD_SUPERVISOR_JOB_CONTROL_H

#include "supervisor/grants.h"

/* Set the first two fields and zero the rest. */
struct pinfold_job_control {
	const struct pinfold_control_label *label;
	struct pinfold_grants *grants;
	void (*serve)(void *data); /* answers the label while the event loop is held up here */
	void *data;
	pid_t waker; /* the latest helper process, whose SIGCONT is not meant for the command */
	bool left_stopped; /* the job was continued, but the loader has yet to resume the label */
};

/*
 * Call this when @child, the command, has been stopped by the signal @number. It stops the
 * label and then the supervisor, and returns once the supervisor has been continued.
 */
void pinfold_job_control_stop(struct pinfold_job_control *job, pid_t child, int number);

#endif
