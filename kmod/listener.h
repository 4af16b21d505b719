/* SPDX-License-Identifier: GPL-2.0-only */
/* A process that the module wakes over netlink: the daemon, or a label's supervisor. */
#ifndef PINFOLD_LISTENER_H
#define PINFOLD_LISTENER_H

#include <linux/sched/signal.h>
#include <linux/spinlock.h>

struct pinfold_listener {
	spinlock_t lock; /* guards the rest; task context only */
	struct pid *pid; /* counted, or NULL */
	u32 portid;
};

extern struct pinfold_listener pinfold_daemon;

/* The current process, at @portid, takes the place of any other. */
void pinfold_listener_set(struct pinfold_listener *listener, u32 portid);
void pinfold_listener_clear(struct pinfold_listener *listener);
bool pinfold_listener_alive(struct pinfold_listener *listener);

/* Sleeps. The message holds only the label's id, as a stranger may have the port by now. */
void pinfold_listener_wake(struct pinfold_listener *listener, u64 label_id);

static inline bool pinfold_listener_is(const struct pinfold_listener *listener,
				       struct task_struct *task)
{
	const struct pid *pid = READ_ONCE(listener->pid);

	return pid && pid == task_tgid(task);
}

#endif
