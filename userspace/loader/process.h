/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A process, known by a descriptor, so that a reused pid is never taken for it. */
#ifndef PINFOLD_LOADER_PROCESS_H
#define PINFOLD_LOADER_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/cleanup.h"

struct pinfold_process {
	pid_t pid;
	int pidfd; /* negative if the process was already gone */
};

struct pinfold_process_status {
	pid_t parent;
	uid_t uids[3]; /* real, effective and saved */
	bool stopped; /* by a signal */
	bool capable; /* it has a permitted capability */
};

struct pinfold_process pinfold_process_open(pid_t pid);

static inline void pinfold_process_close(struct pinfold_process *process)
{
	pinfold_closep(&process->pidfd);
}

/* Finds the process that connected @socket, and returns its user. */
uid_t pinfold_process_of_socket(int socket, struct pinfold_process *process);

bool pinfold_process_lives(const struct pinfold_process *process);

/* These fail once the process has exited. The cgroup is given as its directory. */
int pinfold_process_status(const struct pinfold_process *process,
			   struct pinfold_process_status *status);
char *pinfold_process_cgroup(const struct pinfold_process *process);

#endif
