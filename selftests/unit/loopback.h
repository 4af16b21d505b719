/* SPDX-License-Identifier: GPL-2.0-only */
/* TCP on 127.0.0.1, for the tests of the proxy. These abort if they fail. */
#ifndef PINFOLD_SELFTESTS_LOOPBACK_H
#define PINFOLD_SELFTESTS_LOOPBACK_H

#include <stdint.h>

int pinfold_loopback_dial(uint16_t port);

/* The id of the cgroup in which this process makes its sockets. */
uint64_t pinfold_loopback_cgroup_id(void);

#endif
