/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Chooses the controlling terminal's foreground process group, as a shell does. */
#ifndef PINFOLD_SUPERVISOR_TERMINAL_H
#define PINFOLD_SUPERVISOR_TERMINAL_H

#include <stdbool.h>
#include <sys/types.h>

/* Opens the controlling terminal. Returns -1 if there is none. */
int pinfold_terminal_open(void);

/* If the caller leads the foreground group and @child leads another, makes that the foreground. */
bool pinfold_terminal_lend(pid_t child);

/* Takes the terminal back if the foreground group has no process left. */
void pinfold_terminal_reclaim(void);

#endif
