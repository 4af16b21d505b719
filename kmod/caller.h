/* SPDX-License-Identifier: GPL-2.0-only */
/* On whose behalf, and by what route, the current task has reached a hook. */
#ifndef PINFOLD_CALLER_H
#define PINFOLD_CALLER_H

#include <asm/syscall.h>
#include <linux/cred.h>
#include <linux/sched/task_stack.h>
#include <linux/unistd.h>

#include "label.h"

static inline bool pinfold_caller_is_io_uring(void)
{
	return current->flags & PF_IO_WORKER ||
	       syscall_get_nr(current, task_pt_regs(current)) == __NR_io_uring_enter;
}

/* io_uring would hand the restart code to the program, and a core dump has no call to restart. */
static inline bool pinfold_caller_can_restart(void)
{
	return !pinfold_caller_is_io_uring() && !(current->flags & (PF_DUMPCORE | PF_EXITING));
}

/* Whether the credentials in force are out of the label's reach, so the kernel lent them. */
static inline bool pinfold_caller_outranks_label(const struct pinfold_label *label)
{
	return label->flags & PINFOLD_LABEL_UNPRIVILEGED && current_user_ns() == &init_user_ns;
}

/*
 * Whether this is an overlay at work on its layers, under its mounter's
 * credentials, for a call that was judged by the overlay's own name.
 *
 * io_uring overrides credentials too, with any that the task once had. It makes
 * every change to a file in a worker, but an open can also run as task work:
 * the open hook must tell those apart.
 */
static inline bool pinfold_caller_is_stacked(const struct pinfold_label *label)
{
	const struct cred *cred = current_cred();

	if (likely(cred == current_real_cred()))
		return false;
	if (!cap_raised(cred->cap_effective, CAP_SYS_ADMIN) || current->flags & PF_DUMPCORE)
		return false;
	return !pinfold_caller_is_io_uring() || pinfold_caller_outranks_label(label);
}

#endif
