/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The command's process. It shares the supervisor's process group, so a shell,
 * a pipeline and the terminal treat the two as the one job that was typed.
 */
#ifndef PINFOLD_LAUNCH_CHILD_H
#define PINFOLD_LAUNCH_CHILD_H

#include <signal.h>
#include <sys/resource.h>

#include "util/error.h"
#include "util/strv.h"

#define PINFOLD_LABEL_VARIABLE "PINFOLD_LABEL"

struct pinfold_child {
	pid_t pid; /* 0 before the fork, and once it has been waited for */
	int status; /* then, as from waitpid() */
	int gate; /* it waits for a word on this socket */
	bool interactive; /* it reads and writes a terminal, so it is in no pipeline */
	bool left_stopped; /* the job has gone on, and its label waits for the daemon to do so */

	/* How the supervisor was started, which is how the command must be. */
	sigset_t mask;
	struct sigaction on_child;
	struct rlimit files;
};

/* Comes before anything else that changes the process or opens a file. */
void pinfold_child_init(struct pinfold_child *child);

/* The child runs nothing until it is released. From here on, the caller's signals are blocked. */
int pinfold_child_fork(struct pinfold_child *child, const struct pinfold_strv *argv,
		       const struct pinfold_strv *env, struct pinfold_error *err);
void pinfold_child_release(struct pinfold_child *child, const char *label);

/* Kills it, if it hasn't ended. */
void pinfold_child_end(struct pinfold_child *child);

/* Whether @pid, a child or its supervisor, is stopped by a signal or a tracer. */
bool pinfold_child_is_stopped(pid_t pid);

/* Opens the controlling terminal, if there is one. */
int pinfold_child_open_terminal(void);
/* If the caller's job has the terminal, gives that to the child's own process group. */
bool pinfold_child_lend_terminal(const struct pinfold_child *child);
/* Takes the terminal back from a process group that has ended. */
void pinfold_child_reclaim_terminal(void);

/* Returns its exit status, or ends the caller by the signal that ended it. */
int pinfold_child_pass_on_status(const struct pinfold_child *child);

#endif
