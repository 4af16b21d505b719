/* SPDX-License-Identifier: GPL-2.0-only */
/* Which process of a label has a socket open: a courtesy to people, on which no verdict rests. */
#ifndef PINFOLD_RUN_HOLDER_H
#define PINFOLD_RUN_HOLDER_H

#include <stdint.h>
#include <sys/types.h>

/* Looks in the cgroup of @member. Returns 0 if it finds none; else sets *@exe, for free(). */
pid_t pinfold_holder_find(pid_t member, uint32_t inode, char **exe);

#endif
