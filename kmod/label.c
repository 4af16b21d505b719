// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/netlink.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "label.h"
#include "memory.h"
#include "peer.h"

struct workqueue_struct *pinfold_workqueue;

/* Guards the five that follow. Each label in @registry holds a reference, and pins the module. */
static DEFINE_MUTEX(labels_lock);
static DEFINE_XARRAY(registry);
static u64 last_id;
static unsigned int bound_at_level[BITS_PER_LONG];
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

	pinfold_object_remove_all(label);
	pinfold_ask_destroy(label);
	pinfold_audit_destroy(label);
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

struct pinfold_label *pinfold_label_get_from(u64 id)
{
	struct pinfold_label *label;
	unsigned long index = id;

	mutex_lock(&labels_lock);
	label = xa_find(&registry, &index, ULONG_MAX, XA_PRESENT);
	if (label)
		kref_get(&label->ref);
	mutex_unlock(&labels_lock);
	return label;
}

void pinfold_label_set_state(struct pinfold_label *label, u32 state)
{
	const struct pinfold_policy *policy;

	/* Fully ordered, as atomic_or() is not. */
	atomic_fetch_or(state, &label->state);
	rcu_read_lock();
	policy = rcu_dereference(label->policy);
	if (pinfold_policy_denies(policy, pinfold_peer_judge_state(policy, false)))
		pinfold_object_sever(label);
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
	pinfold_object_prepare(policy);
	rcu_assign_pointer(label->policy, policy);
	if (old) {
		/* This also frees the objects' other state for the next swap. */
		synchronize_rcu();
		free_policy(old);
		/* The new policy may make more of a taint than the old one did. */
		pinfold_label_set_state(label, 0);
	}
	return 0;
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
	label->owner = owner;
	label->flags = flags;
	kref_init(&label->ref);
	mutex_init(&label->lock);
	INIT_RCU_WORK(&label->free, free_label);
	pinfold_object_init_label(label);
	pinfold_audit_init(label);
	pinfold_ask_init(label);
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

static int check_place(const char *name, struct cgroup *cgroup, struct netlink_ext_ack *extack)
{
	struct pinfold_label *other;
	unsigned long id;

	if (!cgroup->level || cgroup->level >= BITS_PER_LONG) {
		NL_SET_ERR_MSG(extack, "a label's cgroup must lie 1 to 63 levels below the root");
		return -EINVAL;
	}
	xa_for_each(&registry, id, other) {
		if (!strcmp(other->name, name)) {
			NL_SET_ERR_MSG(extack, "another label has that name");
			return -EEXIST;
		}
		if (!pinfold_label_ended(other) && (cgroup_is_descendant(cgroup, other->cgroup) ||
						    cgroup_is_descendant(other->cgroup, cgroup))) {
			NL_SET_ERR_MSG(extack, "the cgroup has a label, or one above or below it");
			return -EBUSY;
		}
	}
	return 0;
}

int pinfold_label_bind(struct pinfold_label *label, struct netlink_ext_ack *extack)
{
	struct cgroup *cgroup = label->cgroup;
	int error;

	mutex_lock(&labels_lock);
	error = check_place(label->name, cgroup, extack);
	if (!error && !try_module_get(THIS_MODULE))
		error = -ENODEV;
	if (!error && xa_insert(&registry, last_id + 1, label, GFP_KERNEL)) {
		module_put(THIS_MODULE);
		error = -ENOMEM;
	}
	if (!error) {
		label->id = ++last_id;
		kref_get(&label->ref);
		hash_add_rcu(pinfold_labels, &label->node, (u32)(long)cgroup);
		if (!bound_at_level[cgroup->level]++)
			set_bit(cgroup->level, &pinfold_label_levels);
	}
	mutex_unlock(&labels_lock);
	return error;
}

void pinfold_label_unbind(struct pinfold_label *label)
{
	bool narrowed;

	/* Closed sockets go on sending what they hold, and would soon do so unjudged. */
	rcu_read_lock();
	narrowed = pinfold_label_narrowed(rcu_dereference(label->policy));
	rcu_read_unlock();
	if (narrowed && !cgroup_is_populated(label->cgroup))
		pinfold_port_abort_all(label);

	mutex_lock(&labels_lock);
	if (hash_hashed(&label->node)) {
		hash_del_rcu(&label->node);
		if (!--bound_at_level[label->cgroup->level])
			clear_bit(label->cgroup->level, &pinfold_label_levels);
	}
	mutex_unlock(&labels_lock);
}

int pinfold_label_destroy(struct pinfold_label *label)
{
	bool registered;

	if (!pinfold_label_ended(label))
		return -EBUSY;
	pinfold_label_unbind(label);

	mutex_lock(&labels_lock);
	registered = xa_erase(&registry, label->id);
	mutex_unlock(&labels_lock);
	if (!registered)
		return -ENOENT;
	pinfold_label_put(label);
	module_put(THIS_MODULE);
	return 0;
}

int __init pinfold_label_init(void)
{
	pinfold_workqueue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND, 0);
	return pinfold_workqueue ? 0 : -ENOMEM;
}

void pinfold_label_exit(void)
{
	rcu_barrier();
	destroy_workqueue(pinfold_workqueue);
	xa_destroy(&registry);
}
