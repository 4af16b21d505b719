/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The process that runs pinfold-proxy. Many runs never use the network, so it is only forked at
 * first, and executes the program when a client connects or the supervisor wakes it. It needs no
 * help from the supervisor for that.
 */
#ifndef PINFOLD_SUPERVISOR_PROXY_PROCESS_H
#define PINFOLD_SUPERVISOR_PROXY_PROCESS_H

#include <sys/types.h>

#include "util/error.h"

/* The process, and the supervisor's ends of the socket pairs that proxy/protocol.h describes. */
struct pinfold_proxy_process {
	pid_t pid;
	int requests;
	int questions;
};

/* @program is a descriptor of the executable. The caller closes the two new sockets. */
int pinfold_proxy_process_fork(struct pinfold_proxy_process *process, int program, int listener,
			       struct pinfold_error *err);

/* Makes the process execute the program now, if it hasn't yet. */
void pinfold_proxy_process_wake(const struct pinfold_proxy_process *process);

/* Kills the process if it still runs, and returns its wait status. */
int pinfold_proxy_process_reap(struct pinfold_proxy_process *process);

#endif
