// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "connection.h"
#include "label.h"
#include "mark.h"
#include "memory.h"
#include "work.h"

DEFINE_READ_MOSTLY_HASHTABLE(pinfold_labels, PINFOLD_LABEL_BITS);
unsigned long pinfold_label_levels __read_mostly;

static void free_policy(struct pinfold_policy *policy)
{
	pinfold_quota_refund(&policy->label->quota, policy->size);
	kvfree(policy);
}

static void free_label(struct work_struct *work)
{
	struct pinfold_label *label = container_of(work, struct pinfold_label, free.work);
	struct pinfold_policy *policy = rcu_dereference_protected(label->policy, true);

	pinfold_mark_finish(&label->objects);
	pinfold_objects_destroy(&label->objects);
	pinfold_questions_destroy(&label->questions);
	pinfold_listener_clear(&label->inspector);
	pinfold_audit_destroy(&label->audit);
	if (policy)
		free_policy(policy);
	cgroup_put(label->cgroup);
	pinfold_quota_refund(&label->quota, sizeof(*label));
	pinfold_quota_close(&label->quota);
	kvfree(label);
}

static void release_label(struct kref *ref)
{
	queue_rcu_work(pinfold_workqueue, &container_of(ref, struct pinfold_label, ref)->free);
}

void pinfold_label_put(struct pinfold_label *label)
{
	kref_put(&label->ref, release_label);
}

enum pinfold_cause pinfold_label_judge_network(const struct pinfold_policy *policy, bool lasting)
{
	if (atomic_read(&policy->label->state) & PINFOLD_STATE_CUT)
		return PINFOLD_CAUSE_CUT;
	return pinfold_label_narrowed(policy) && !lasting ? PINFOLD_CAUSE_TAINTED :
							    PINFOLD_CAUSE_NONE;
}

void pinfold_label_set_state(struct pinfold_label *label, u32 state)
{
	const struct pinfold_policy *policy;

	/* Unlike atomic_or(), this is fully ordered. */
	if (state & ~atomic_fetch_or(state, &label->state))
		pinfold_questions_wake_all(&label->questions);
	rcu_read_lock();
	policy = rcu_dereference(label->policy);
	if (pinfold_policy_denies(policy, pinfold_label_judge_network(policy, false)))
		pinfold_connection_shut_all(&label->objects);
	rcu_read_unlock();
}

int pinfold_label_swap(struct pinfold_label *label, struct pinfold_policy *policy)
{
	struct pinfold_policy *old = pinfold_label_policy_locked(label);

	if (!pinfold_quota_charge(&label->quota, policy->size)) {
		kvfree(policy);
		return -EDQUOT;
	}
	policy->label = label;
	policy->generation = old ? old->generation + 1 : 1;
	pinfold_object_set_states(&label->objects, policy);
	rcu_assign_pointer(label->policy, policy);
	if (old) {
		/* After this, the next swap may also overwrite the objects' states for @old. */
		synchronize_rcu();
		free_policy(old);
		/* A tainted label may lose connections under the new policy that it had before. */
		pinfold_label_set_state(label, 0);
	}
	return 0;
}

int pinfold_label_add_inode(struct pinfold_label *label, struct inode *inode, u8 kind,
			    const char *path, u32 rights)
{
	return pinfold_mark_add(&label->objects, pinfold_label_policy_locked(label), inode, kind,
				path, rights);
}

struct pinfold_label *pinfold_label_create(const char *name, kuid_t owner, u32 flags,
					   struct cgroup *cgroup, struct pinfold_policy *policy)
{
	struct pinfold_label *label = pinfold_memory_alloc_large(cgroup, sizeof(*label));
	int error = label ? pinfold_quota_open(&label->quota, owner) : -ENOMEM;

	if (error) {
		kvfree(label);
		kvfree(policy);
		return ERR_PTR(error);
	}
	pinfold_quota_overdraw(&label->quota, sizeof(*label));
	strscpy(label->name, name, sizeof(label->name));
	cgroup_get(cgroup);
	label->cgroup = cgroup;
	label->quota.cgroup = cgroup;
	label->owner = owner;
	label->flags = flags;
	kref_init(&label->ref);
	mutex_init(&label->lock);
	spin_lock_init(&label->inspector.lock);
	INIT_RCU_WORK(&label->free, free_label);
	pinfold_objects_init(&label->objects, &label->quota);
	pinfold_mark_start(&label->objects);
	pinfold_audit_init(&label->audit, &label->quota);
	pinfold_questions_init(&label->questions, &label->quota);
	pinfold_approval_init(&label->approvals);
	pinfold_flow_init(&label->flows);

	mutex_lock(&label->lock);
	error = pinfold_label_swap(label, policy);
	mutex_unlock(&label->lock);
	if (error) {
		pinfold_label_put(label);
		return ERR_PTR(error);
	}
	return label;
}

static bool is_removed(const struct cgroup *cgroup)
{
	return !(READ_ONCE(cgroup->self.flags) & CSS_ONLINE);
}

bool pinfold_label_ended(const struct pinfold_label *label)
{
	return hlist_unhashed_lockless(&label->node) || is_removed(label->cgroup);
}
