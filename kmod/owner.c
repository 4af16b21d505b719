// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file can signal its owner from any context, with any signal that F_SETSIG
 * chose. The owner is judged as it is set, for a clean error and a record. That
 * isn't enough: the kernel looks the number up again after the hook, and a process
 * group can gain members. So the label also claims the file, and a claimed file
 * signals only the label's tasks.
 *
 * Every process would pay for a hook on security_file_free(), so a claim outlives
 * its file. It is dropped when the next file at that address is given an owner.
 */
#include "claim.h"
#include "decide.h"
#include "hook.h"
#include "label.h"
#include "owner.h"

/* A process group is judged by its leader. */
static bool is_inside(const struct pinfold_label *label, struct pid *pid)
{
	struct task_struct *task = pid_task(pid, PIDTYPE_PID);

	return task && pinfold_task_label(task) == label;
}

static bool is_claimed(const struct pinfold_label *label, const struct file *file)
{
	return pinfold_label_owning(file, PINFOLD_OBJECT_CLAIM) == label;
}

static int claim(const struct pinfold_label *label, const struct file *file)
{
	/* Claiming a file twice would leave it unclaimed for a moment. */
	static DEFINE_SPINLOCK(lock);
	int error;

	spin_lock(&lock);
	error = is_claimed(label, file) ? 0 : pinfold_claim_add(file);
	spin_unlock(&lock);
	return error;
}

static int refuse(const struct pinfold_policy *policy, pid_t outsider)
{
	struct pinfold_attempt attempt = {
		.op = PINFOLD_OP_SIGNAL,
		.cause = PINFOLD_CAUSE_INTEGRITY,
		.pid = outsider,
		.detail = SIGIO,
	};

	return pinfold_decide(policy, &attempt);
}

int pinfold_owner_set(const struct pinfold_policy *policy, const struct file *file, int who)
{
	struct pid *pid;

	/* The caller's own pid can't be reused during the call. INT_MIN is invalid. */
	if (!who || who == task_tgid_vnr(current) || who == INT_MIN)
		return 0;
	pid = find_vpid(abs(who));
	if (!pid)
		return -ESRCH;
	if (!is_inside(policy->label, pid))
		return refuse(policy, pid_nr(pid));
	return claim(policy->label, file);
}

/* An inherited file may come with an owner outside. */
int pinfold_owner_use(const struct pinfold_policy *policy, struct file *file)
{
	struct fown_struct *owner = file_f_owner(file);
	pid_t outsider = 0;

	if (!owner || is_claimed(policy->label, file))
		return 0;
	read_lock_irq(&owner->lock);
	if (pid_task(owner->pid, owner->pid_type == PIDTYPE_PGID ? PIDTYPE_PGID : PIDTYPE_PID) &&
	    !is_inside(policy->label, owner->pid))
		outsider = pid_nr(owner->pid);
	read_unlock_irq(&owner->lock);
	return outsider ? refuse(policy, outsider) : 0;
}

PINFOLD_NOTICE(1, security_file_set_fowner, struct file *, file)
{
	if (!is_claimed(pinfold_current_label(), file))
		pinfold_claim_drop(file);
}

/* This leaves no record, since the claim's label may be on its way to being freed. */
PINFOLD_HOOK_ALL(3, security_file_send_sigiotask, struct task_struct *, task, struct fown_struct *,
		 owner, int, signal)
{
	const struct pinfold_label *label = pinfold_label_owning(pinfold_fown_file(owner),
								 PINFOLD_OBJECT_CLAIM);

	return label && label != pinfold_task_label(task) ? -EPERM : 0;
}

const struct pinfold_hook *const pinfold_owner_hooks[] = {
	&security_file_set_fowner_hook,
	&security_file_send_sigiotask_hook,
	NULL,
};
