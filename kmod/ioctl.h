/* SPDX-License-Identifier: GPL-2.0-only */
/* What fcntl() shares with ioctl(). Both return what the hook should. */
#ifndef PINFOLD_IOCTL_H
#define PINFOLD_IOCTL_H

#include "policy.h"

/* Decides a command on @file that @cause stands against. */
int pinfold_ioctl_refuse(const struct pinfold_policy *policy, const struct file *file,
			 unsigned int cmd, enum pinfold_cause cause, bool quiet);

/* Decides turning O_ASYNC on. */
int pinfold_ioctl_judge_async(const struct pinfold_policy *policy, struct file *file);

#endif
