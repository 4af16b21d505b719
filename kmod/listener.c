// SPDX-License-Identifier: GPL-2.0-only
#include <net/genetlink.h>
#include <uapi/pinfold.h>

#include "listener.h"

struct pinfold_listener pinfold_loader = {
	.lock = __SPIN_LOCK_UNLOCKED(pinfold_loader.lock),
};

static void replace(struct pinfold_listener *listener, struct pid *pid,
		    const struct genl_family *family, u32 portid)
{
	struct pid *old;

	spin_lock(&listener->lock);
	old = listener->pid;
	WRITE_ONCE(listener->pid, pid);
	listener->family = family;
	listener->portid = portid;
	spin_unlock(&listener->lock);
	put_pid(old);
}

void pinfold_listener_set(struct pinfold_listener *listener, const struct genl_family *family,
			  u32 portid)
{
	replace(listener, get_pid(task_tgid(current)), family, portid);
}

void pinfold_listener_clear(struct pinfold_listener *listener)
{
	replace(listener, NULL, NULL, 0);
}

bool pinfold_listener_alive(struct pinfold_listener *listener)
{
	struct task_struct *task;
	bool alive;

	rcu_read_lock();
	spin_lock(&listener->lock);
	task = pid_task(listener->pid, PIDTYPE_TGID);
	alive = task && !(READ_ONCE(task->flags) & PF_EXITING);
	spin_unlock(&listener->lock);
	rcu_read_unlock();
	return alive;
}

void pinfold_listener_wake(struct pinfold_listener *listener, u64 label_id)
{
	const struct genl_family *family;
	struct sk_buff *message;
	void *header;
	u32 portid;

	if (!pinfold_listener_alive(listener))
		return;

	spin_lock(&listener->lock);
	family = listener->family;
	portid = listener->portid;
	spin_unlock(&listener->lock);

	/* This must not fail: the listener learns of a lost message only if its socket is full. */
	message = genlmsg_new(nla_total_size_64bit(sizeof(label_id)), GFP_KERNEL | __GFP_NOFAIL);
	header = genlmsg_put(message, 0, 0, family, 0, PINFOLD_CMD_WAKE);
	nla_put_u64_64bit(message, PINFOLD_A_ID, label_id, PINFOLD_A_PAD);
	genlmsg_end(message, header);
	genlmsg_unicast(&init_net, message, portid);
}

void pinfold_listener_sleep(struct pinfold_listener *listener, const bool *done, ktime_t deadline)
{
	DEFINE_WAIT(exit);
	struct pid *pid;

	spin_lock(&listener->lock);
	pid = get_pid(listener->pid);
	spin_unlock(&listener->lock);
	if (!pid)
		return;

	/* The queue that poll() on a pidfd uses. It is woken when the process exits. */
	prepare_to_wait(&pid->wait_pidfd, &exit, TASK_INTERRUPTIBLE);
	if (!READ_ONCE(*done) && pinfold_listener_alive(listener))
		schedule_hrtimeout(&deadline, HRTIMER_MODE_ABS);
	finish_wait(&pid->wait_pidfd, &exit);
	put_pid(pid);
}
