// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/cgroupfs.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "util/places.h"

int pinfold_cgroupfs_check(struct pinfold_error *err)
{
	struct statfs status;

	if (!statfs(PINFOLD_CGROUP_ROOT, &status) && status.f_type == CGROUP2_SUPER_MAGIC)
		return 0;
	return pinfold_error_code(
		err, ENODEV,
		"cgroup v2 is missing: sudo mount -t cgroup2 none /sys/fs/cgroup, or boot with systemd.unified_cgroup_hierarchy=1");
}
