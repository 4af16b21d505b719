// SPDX-License-Identifier: GPL-2.0-only
/* The commands of fcntl() that make a file send signals. */
#include "hook.h"
#include "ioctl.h"
#include "owner.h"

PINFOLD_HOOK(3, security_file_fcntl, struct file *, file, unsigned int, cmd, unsigned long, arg)
{
	switch (cmd) {
	case F_SETOWN:
		return pinfold_owner_set(policy, file, arg);
	case F_SETOWN_EX:
		/* Its argument is in memory that could change after the check. */
		return pinfold_ioctl_refuse(policy, file, cmd, PINFOLD_CAUSE_INTEGRITY, false);
	case F_NOTIFY:
	case F_SETLEASE:
	case F_SETSIG:
		return pinfold_owner_use(policy, file);
	case F_SETFL:
		return arg & ~file->f_flags & FASYNC ? pinfold_ioctl_judge_async(policy, file) : 0;
	}
	return 0;
}

const struct pinfold_hook *const pinfold_fcntl_hooks[] = {
	&security_file_fcntl_hook,
	NULL,
};
