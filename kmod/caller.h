/* SPDX-License-Identifier: GPL-2.0-only */
/* On whose behalf, and by what route, the current task has reached a hook. */
#ifndef PINFOLD_CALLER_H
#define PINFOLD_CALLER_H

#include <linux/cred.h>
#include <linux/unistd.h>

#include "arch.h"
#include "label.h"

static inline bool pinfold_caller_has_ring(void)
{
#ifdef CONFIG_IO_URING
	return current->io_uring;
#else
	return false;
#endif
}

static inline bool pinfold_caller_is_io_uring(void)
{
	return current->flags & PF_IO_WORKER ||
	       syscall_get_nr(current, task_pt_regs(current)) == __NR_io_uring_enter;
}

/* io_uring also runs operations as task work, when any other call or an interrupt returns. */
static inline bool pinfold_caller_may_be_task_work(void)
{
	return pinfold_caller_has_ring() && !pinfold_syscall_is_under_way(task_pt_regs(current));
}

/* io_uring would pass the restart code to the program. The others are in no system call. */
static inline bool pinfold_caller_can_restart(void)
{
	return !pinfold_caller_is_io_uring() && !pinfold_caller_may_be_task_work() &&
	       !(current->flags & (PF_DUMPCORE | PF_EXITING | PF_KTHREAD));
}

bool pinfold_caller_has_lent_credentials(const struct pinfold_label *label);

/*
 * Whether a file system has overridden the task's credentials to carry out a call that was
 * judged already. An overlay does so to reach its layers, and a network file system to
 * reach its keys. This is the only exemption that depends on credentials.
 */
static inline bool pinfold_caller_is_stacked(const struct pinfold_label *label)
{
	return unlikely(current_cred() != current_real_cred()) &&
	       pinfold_caller_has_lent_credentials(label);
}

/* As above, for an open. A backing file always belongs to a layer, even under io_uring. */
static inline bool pinfold_caller_opens_layer(const struct pinfold_label *label,
					      const struct file *file)
{
	return unlikely(current_cred() != current_real_cred()) &&
	       (pinfold_file_is_backing(file) || pinfold_caller_has_lent_credentials(label));
}

#endif
