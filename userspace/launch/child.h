/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Forks the command's process, and holds it back until it has a label. It stays in the
 * supervisor's process group, so that a shell and the terminal treat the two as one job.
 */
#ifndef PINFOLD_LAUNCH_CHILD_H
#define PINFOLD_LAUNCH_CHILD_H

#include <signal.h>
#include <sys/resource.h>

#include "supervisor/command.h"
#include "util/error.h"
#include "util/strv.h"

#define PINFOLD_LABEL_VARIABLE "PINFOLD_LABEL"
#define PINFOLD_EXIT_FAILED 125 /* Pinfold failed, and the command never started */

struct pinfold_child {
	struct pinfold_command_process command;
	int gate; /* the child waits on this socket for its label's name */

	/* The state that `pinfold` inherited. The child restores it before the exec. */
	sigset_t mask;
	struct sigaction on_child;
	struct rlimit files;
};

/* Call this before anything else that changes the process or opens a file. */
void pinfold_child_init(struct pinfold_child *child);

/* The child runs nothing until it is released. From here on, the caller's signals are blocked. */
int pinfold_child_fork(struct pinfold_child *child, const struct pinfold_strv *argv,
		       const struct pinfold_strv *env, struct pinfold_error *err);
void pinfold_child_release(struct pinfold_child *child, const char *label_name);

/* Kills it, if it hasn't ended. */
void pinfold_child_end(struct pinfold_child *child);

/* Returns its exit status, or ends the caller by the signal that ended it. */
int pinfold_child_pass_on_status(const struct pinfold_child *child);

#endif
