/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sends standard output, which is a terminal, through the user's pager. */
#ifndef PINFOLD_DIFF_PAGER_H
#define PINFOLD_DIFF_PAGER_H

#include <sys/types.h>

/*
 * Returns the pager's process, or 0 if there is none. The pager isn't looked for in @workspace,
 * where an agent may have put a program of its name.
 */
pid_t pinfold_pager_start(const char *workspace);

/* Ends the output, and waits until the user has left the pager. */
void pinfold_pager_finish(pid_t pager);

#endif
