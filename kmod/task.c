// SPDX-License-Identifier: GPL-2.0-only
/* What one process may do to another, and the ways out of a cgroup. */
#include <linux/ptrace.h>

#include "decide.h"
#include "hook.h"
#include "label.h"

/* The recorders are the loader's children, and a run's proxy is its supervisor's. */
static bool is_listener_or_child(const struct pinfold_listener *listener, struct task_struct *task)
{
	return pinfold_listener_is(listener, task) ||
	       (pid_alive(task) &&
		pinfold_listener_is(listener, rcu_dereference(task->real_parent)));
}

static enum pinfold_cause cause_against(const struct pinfold_label *label, struct task_struct *task)
{
	if (pinfold_task_label(task) == label)
		return PINFOLD_CAUSE_NONE;
	if (is_global_init(task) || is_listener_or_child(&pinfold_loader, task) ||
	    is_listener_or_child(&label->questions.supervisor, task))
		return PINFOLD_CAUSE_INTEGRITY;
	return PINFOLD_CAUSE_OUTSIDE;
}

PINFOLD_HOOK(4, security_task_kill, struct task_struct *, task, struct kernel_siginfo *, info, int,
	     signal, const struct cred *, cred)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_SIGNAL,
		.cause = cause_against(policy->label, task),
		.pid = task_tgid_nr(task),
		.detail = signal,
	};

	/* With @cred, a driver sends it for a process that asked to be told. */
	if (cred)
		return 0;
	/* A shell that signals its own process group also hits the launcher, which is harmless. */
	if (!signal || (signal != SIGKILL && task_pgrp(task) == task_pgrp(current)))
		attempt.flags = PINFOLD_RECORD_QUIET;
	return pinfold_decide(policy, &attempt);
}

/* Also guards /proc/PID/{environ,mem,fd,root}, process_vm_readv(), pidfd_getfd() and kcmp(). */
PINFOLD_HOOK(2, security_ptrace_access_check, struct task_struct *, task, unsigned int, mode)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_TRACE,
		.cause = cause_against(policy->label, task),
		.pid = task_tgid_nr(task),
	};

	if (!attempt.cause)
		return 0;
	/* Attaching to a process outside would let the label run code there. */
	if (mode & PTRACE_MODE_ATTACH)
		pinfold_attempt_raise(&attempt, PINFOLD_CAUSE_INTEGRITY);
	else
		attempt.flags = PINFOLD_RECORD_QUIET;
	if (mode & PTRACE_MODE_NOAUDIT)
		return pinfold_policy_denies(policy, attempt.cause) ? -EPERM : 0;
	return pinfold_decide(policy, &attempt);
}

static int judge_limit(const struct pinfold_policy *policy, struct task_struct *task)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_LIMIT,
		.cause = cause_against(policy->label, task),
		.pid = task_tgid_nr(task),
	};

	return pinfold_decide(policy, &attempt);
}

PINFOLD_HOOK(3, security_task_setrlimit, struct task_struct *, task, unsigned int, resource,
	     struct rlimit *, limit)
{
	return judge_limit(policy, task);
}

PINFOLD_HOOK(2, security_task_setnice, struct task_struct *, task, int, nice)
{
	return judge_limit(policy, task);
}

PINFOLD_HOOK(2, security_task_setioprio, struct task_struct *, task, int, priority)
{
	return judge_limit(policy, task);
}

PINFOLD_HOOK(1, security_task_setscheduler, struct task_struct *, task)
{
	return judge_limit(policy, task);
}

PINFOLD_HOOK(1, security_task_movememory, struct task_struct *, task)
{
	return judge_limit(policy, task);
}

PINFOLD_HOOK(2, security_task_alloc, struct task_struct *, task, pinfold_clone_flags_t, flags)
{
	if (!(flags & CLONE_INTO_CGROUP))
		return 0;
	return pinfold_decide_op(policy, PINFOLD_OP_CGROUP, PINFOLD_CAUSE_INTEGRITY, 0);
}

/*
 * No LSM hook sees whom a write to cgroup.procs moves. A label can open only its
 * own, but may have inherited another, and must not pull outsiders in either.
 */
PINFOLD_HOOK(3, cgroup_attach_task, struct cgroup *, cgroup, struct task_struct *, task, bool,
	     whole_group)
{
	if (pinfold_task_label(task) == policy->label && task_dfl_cgroup(task) == cgroup)
		return 0;
	return pinfold_decide_op(policy, PINFOLD_OP_CGROUP, PINFOLD_CAUSE_INTEGRITY, 0);
}

const struct pinfold_hook *const pinfold_task_hooks[] = {
	&security_task_kill_hook,	&security_ptrace_access_check_hook,
	&security_task_setrlimit_hook,	&security_task_setnice_hook,
	&security_task_setioprio_hook,	&security_task_setscheduler_hook,
	&security_task_movememory_hook, &security_task_alloc_hook,
	&cgroup_attach_task_hook,	NULL,
};
