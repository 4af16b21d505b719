/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the process that has a socket open, for records, prompts and hints. No verdict trusts it. */
#ifndef PINFOLD_PROXY_SOCKET_OWNER_H
#define PINFOLD_PROXY_SOCKET_OWNER_H

#include <stdint.h>
#include <sys/types.h>

/* Searches the cgroup at the path @cgroup. Returns 0, or a pid and sets *@exe, for free(). */
pid_t pinfold_socket_owner_find(const char *cgroup, uint32_t inode, char **exe);

#endif
