/* SPDX-License-Identifier: GPL-2.0-only */
/* Which process of a label has a socket open: a courtesy to people, on which no verdict rests. */
#ifndef PINFOLD_SUPERVISOR_SOCKET_OWNER_H
#define PINFOLD_SUPERVISOR_SOCKET_OWNER_H

#include <stdint.h>
#include <sys/types.h>

/* Looks in the cgroup of @member. Returns 0 if it finds none; else sets *@exe, for free(). */
pid_t pinfold_socket_owner_find(pid_t member, uint32_t inode, char **exe);

#endif
