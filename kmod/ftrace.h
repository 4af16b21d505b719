/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaches every hook in hook.c's table, or none. */
#ifndef PINFOLD_FTRACE_H
#define PINFOLD_FTRACE_H

int pinfold_ftrace_attach(void);
void pinfold_ftrace_detach(void);

#endif
