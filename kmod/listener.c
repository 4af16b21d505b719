// SPDX-License-Identifier: GPL-2.0-only
#include <net/genetlink.h>
#include <uapi/pinfold.h>

#include "listener.h"
#include "netlink.h"

struct pinfold_listener pinfold_daemon = {
	.lock = __SPIN_LOCK_UNLOCKED(pinfold_daemon.lock),
};

static void replace(struct pinfold_listener *listener, struct pid *pid, u32 portid)
{
	struct pid *old;

	spin_lock(&listener->lock);
	old = listener->pid;
	WRITE_ONCE(listener->pid, pid);
	WRITE_ONCE(listener->portid, portid);
	spin_unlock(&listener->lock);
	put_pid(old);
}

void pinfold_listener_set(struct pinfold_listener *listener, u32 portid)
{
	replace(listener, get_pid(task_tgid(current)), portid);
}

void pinfold_listener_clear(struct pinfold_listener *listener)
{
	replace(listener, NULL, 0);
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
	struct sk_buff *message;
	void *header;

	if (!pinfold_listener_alive(listener))
		return;

	/* A listener sleeps until it gets this, and only an overrun tells it of a loss. */
	message = genlmsg_new(nla_total_size_64bit(sizeof(label_id)), GFP_KERNEL | __GFP_NOFAIL);
	header = genlmsg_put(message, 0, 0, &pinfold_family, 0, PINFOLD_CMD_WAKE);
	nla_put_u64_64bit(message, PINFOLD_A_ID, label_id, PINFOLD_A_PAD);
	genlmsg_end(message, header);
	genlmsg_unicast(&init_net, message, READ_ONCE(listener->portid));
}
