/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A label binds a policy to a cgroup v2 subtree. Labels never nest.
 *
 * Lock order: labels_lock, label->lock or audit.reader, questions.lock, then any one of
 * audit.lock, approvals.lock, objects_lock and a listener's lock.
 */
#ifndef PINFOLD_LABEL_H
#define PINFOLD_LABEL_H

#include <linux/cgroup.h>
#include <linux/hashtable.h>
#include <linux/kref.h>
#include <net/sock.h>

#include "approval.h"
#include "audit.h"
#include "flow.h"
#include "object.h"
#include "policy.h"
#include "question.h"
#include "quota.h"

#define PINFOLD_LABEL_BITS 12

/* Hooks use a label under rcu_read_lock(); netlink handlers and waiters hold a reference. */
struct pinfold_label {
	struct hlist_node node; /* hashed while bound; labels_lock */
	struct cgroup *cgroup; /* counted; never changes */
	struct pinfold_policy __rcu *policy; /* @lock */
	u32 flags; /* PINFOLD_LABEL_* */
	atomic_t state; /* PINFOLD_STATE_*, which are only ever set */
	bool ring_has_admin; /* only ever set; see caller.c */
	bool has_held; /* only ever set: it has asked to hold a file */
	u64 id; /* set once, when it is bound */
	kuid_t owner;
	char name[PINFOLD_NAME_MAX];
	struct kref ref;
	struct mutex lock; /* serialises policy swaps and new inode objects */
	struct rcu_work free;
	struct pinfold_quota quota;
	struct pinfold_audit audit;
	struct pinfold_questions questions;
	struct pinfold_listener inspector; /* opens its held files once the supervisor is gone */
	struct pinfold_approvals approvals;
	struct pinfold_objects objects;
	struct pinfold_flows flows;
};

/* The bound labels, by cgroup. registry.c maintains both of these. */
extern DECLARE_HASHTABLE(pinfold_labels, PINFOLD_LABEL_BITS);
/* Bit N is set while a label is bound N levels below the root cgroup. */
extern unsigned long pinfold_label_levels;

/* Every hook runs this for every process. It is usually one hash lookup: see the levels above. */
static __always_inline struct pinfold_label *pinfold_cgroup_label(const struct cgroup *cgroup)
{
	unsigned long levels = READ_ONCE(pinfold_label_levels);
	struct pinfold_label *label;

	for (; levels; levels &= levels - 1) {
		unsigned int level = __ffs(levels);
		const struct cgroup *ancestor;

		if (level > cgroup->level)
			break;
		ancestor = cgroup->ancestors[level];
		hash_for_each_possible_rcu(pinfold_labels, label, node, (u32)(long)ancestor)
			if (label->cgroup == ancestor)
				return label;
	}
	return NULL;
}

static __always_inline struct pinfold_label *pinfold_task_label(struct task_struct *task)
{
	return pinfold_cgroup_label(task_dfl_cgroup(task));
}

/* A socket stays in the cgroup where it was made. @sk is a full socket. */
static __always_inline struct pinfold_label *pinfold_sock_label(const struct sock *sk)
{
	const struct cgroup *cgroup = sock_cgroup_ptr((void *)&sk->sk_cgrp_data);

	return cgroup ? pinfold_cgroup_label(cgroup) : NULL;
}

/* NULL outside a label, and in an interrupt, which has nothing to do with the current task. */
static __always_inline struct pinfold_label *pinfold_current_label(void)
{
	struct pinfold_label *label = pinfold_task_label(current);

	return label && in_task() ? label : NULL;
}

static inline const struct pinfold_policy *pinfold_current_policy(void)
{
	struct pinfold_label *label = pinfold_current_label();

	return label ? rcu_dereference(label->policy) : NULL;
}

static inline struct pinfold_policy *pinfold_label_policy_locked(struct pinfold_label *label)
{
	return rcu_dereference_protected(label->policy, lockdep_is_held(&label->lock));
}

/* The label whose seal, hold, claim or terminal @key is, or NULL. Only compare the result. */
static inline const struct pinfold_label *pinfold_label_owning(const void *key, u8 kind)
{
	const struct pinfold_objects *objects = pinfold_object_owner(key, kind);

	return objects ? container_of(objects, struct pinfold_label, objects) : NULL;
}

/*
 * Sets PINFOLD_STATE_* bits. They apply to everything that the label sends after this
 * returns. Needs task context, with no socket locked.
 */
void pinfold_label_set_state(struct pinfold_label *label, u32 state);

/* Whether a cut or a taint has taken back some of what the policy grants. */
static inline bool pinfold_label_narrowed(const struct pinfold_policy *policy)
{
	u32 state = atomic_read(&policy->label->state);

	return state & PINFOLD_STATE_CUT ||
	       (state & PINFOLD_STATE_TAINTED && pinfold_policy_has(policy, PINFOLD_TABLE_NARROW));
}

/* The cause that a cut or a taint raises against granted traffic. @lasting outlasts a taint. */
enum pinfold_cause pinfold_label_judge_network(const struct pinfold_policy *policy, bool lasting);

/* Returns a reference to a label that nothing else can find yet. Takes over @policy. */
struct pinfold_label *pinfold_label_create(const char *name, kuid_t owner, u32 flags,
					   struct cgroup *cgroup, struct pinfold_policy *policy);
/* Takes over @policy. Needs the label's lock, and returns once the old policy is out of use. */
int pinfold_label_swap(struct pinfold_label *label, struct pinfold_policy *policy);
/* Adds an inode to the label's objects. Needs the label's lock. */
int pinfold_label_add_inode(struct pinfold_label *label, struct inode *inode, u8 kind,
			    const char *path, u32 rights);
/* Whether it is unbound, or its cgroup has been removed. */
bool pinfold_label_ended(const struct pinfold_label *label);
void pinfold_label_put(struct pinfold_label *label);

#endif
