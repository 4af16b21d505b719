/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command's process, which is the supervisor's child. */
#ifndef PINFOLD_SUPERVISOR_COMMAND_H
#define PINFOLD_SUPERVISOR_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

struct pinfold_command_process {
	pid_t pid; /* 0 before the fork, and once it has been waited for */
	int status; /* from waitpid() */
	bool interactive; /* its input and output are a terminal, so it is not in a pipeline */
};

#endif
