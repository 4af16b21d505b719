/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a thread wait for the supervisor's answer at a point where it holds no lock. */
#ifndef PINFOLD_WAIT_H
#define PINFOLD_WAIT_H

/*
 * Arranges for the current thread to wait as it leaves the kernel, and then to restart its
 * system call. Returns the error to fail the call with. It allocates, and so may sleep.
 */
int pinfold_wait_schedule(void);

#endif
