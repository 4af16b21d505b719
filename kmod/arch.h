/* SPDX-License-Identifier: GPL-2.0-only */
/* All that differs between x86-64 and arm64. */
#ifndef PINFOLD_ARCH_H
#define PINFOLD_ARCH_H

#include <asm/syscall.h>
#include <linux/kprobes.h>
#include <linux/sched/task_stack.h>

#include "compat.h"

#ifdef CONFIG_X86_64

/* The addresses that ftrace may give its callback for the function at @probe. */
#define PINFOLD_CALL_SITES 1

static inline unsigned long pinfold_call_site(const struct kprobe *probe, int index)
{
	return (unsigned long)probe->addr;
}

static inline bool pinfold_is_traceable(struct kprobe *probe)
{
	return kprobe_ftrace(probe);
}

/* Whether a system call has begun and not ended. Until it has, its result is -ENOSYS. */
static inline bool pinfold_syscall_is_under_way(struct pt_regs *regs)
{
	return syscall_get_nr(current, regs) >= 0 && syscall_get_error(current, regs) == -ENOSYS;
}

/* For task work: whether the call that has just ended will start again. */
static inline bool pinfold_syscall_will_restart(struct pt_regs *regs)
{
	return syscall_get_error(current, regs) == -ERESTARTNOINTR;
}

#else

/* The call is the second instruction, or the third after a BTI landing pad. */
#define PINFOLD_CALL_SITES 2

static inline unsigned long pinfold_call_site(const struct kprobe *probe, int index)
{
	return (unsigned long)probe->addr + (index + 1) * AARCH64_INSN_SIZE;
}

/* Kprobes don't use ftrace here, so only ftrace_set_filter_ip() can tell. */
static inline bool pinfold_is_traceable(struct kprobe *probe)
{
	return true;
}

/*
 * The result replaces the first argument, and may equal it. But io_uring's task work runs from the
 * signal code, which has forgotten the call by then.
 */
static inline bool pinfold_syscall_is_under_way(struct pt_regs *regs)
{
	return in_syscall(regs) && regs->regs[0] == regs->orig_x0;
}

/* With a signal pending, the signal code has rewound the call before any task work runs. */
static inline bool pinfold_syscall_will_restart(struct pt_regs *regs)
{
	if (!in_syscall(regs))
		return regs->regs[0] == regs->orig_x0;
	return syscall_get_error(current, regs) == -ERESTARTNOINTR;
}

#endif
#endif
