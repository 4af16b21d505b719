/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cgroup v2 file system, as any user can see it. */
#ifndef PINFOLD_UTIL_CGROUPFS_H
#define PINFOLD_UTIL_CGROUPFS_H

#include "util/error.h"

/* Fails, and names the fix, unless it is mounted at PINFOLD_CGROUP_ROOT. */
int pinfold_cgroupfs_check(struct pinfold_error *err);

#endif
