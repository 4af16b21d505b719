/* SPDX-License-Identifier: GPL-2.0-only */
/* A process that the module wakes over netlink: the loader, or a label's supervisor. */
#ifndef PINFOLD_LISTENER_H
#define PINFOLD_LISTENER_H

#include <linux/sched/signal.h>
#include <linux/spinlock.h>

struct genl_family;

struct pinfold_listener {
	spinlock_t lock; /* guards the rest; task context only */
	struct pid *pid; /* counted, or NULL */
	const struct genl_family *family; /* that it registered through */
	u32 portid;
};

extern struct pinfold_listener pinfold_loader;

/* The current process, at @portid, takes the place of any other. */
void pinfold_listener_set(struct pinfold_listener *listener, const struct genl_family *family,
			  u32 portid);
void pinfold_listener_clear(struct pinfold_listener *listener);
bool pinfold_listener_alive(struct pinfold_listener *listener);

/* Sleeps. The message has only the label's id, since another process may have the port by now. */
void pinfold_listener_wake(struct pinfold_listener *listener, u64 label_id);

/*
 * Sleeps until the listener exits, @deadline passes, a signal arrives, or another task sets
 * *@done and wakes this one. It can also return early, so check the reason afterwards.
 */
void pinfold_listener_sleep(struct pinfold_listener *listener, const bool *done, ktime_t deadline);

static inline bool pinfold_listener_is(const struct pinfold_listener *listener,
				       struct task_struct *task)
{
	const struct pid *pid = READ_ONCE(listener->pid);

	return pid && pid == task_tgid(task);
}

#endif
