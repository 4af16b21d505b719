/* SPDX-License-Identifier: GPL-2.0-only */
/* System calls as a 32-bit program makes them. */
#ifndef PINFOLD_SELFTESTS_COMPAT_CALL_H
#define PINFOLD_SELFTESTS_COMPAT_CALL_H

/* The same on both architectures. */
#define COMPAT_IOCTL 54
#define COMPAT_TRUNCATE 92

/* Returns a page of zeros that such a call can point into. */
void *pinfold_compat_memory(void);

int pinfold_compat_call(long number, long first, long second, long third);

#endif
