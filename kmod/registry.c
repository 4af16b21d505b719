// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>
#include <linux/netlink.h>
#include <linux/xarray.h>

#include "registry.h"
#include "reset.h"

/*
 * Guards the three that follow, and changes to pinfold_labels and pinfold_label_levels.
 * @registry holds a reference to each of its labels, and one to the module for each.
 */
static DEFINE_MUTEX(labels_lock);
static DEFINE_XARRAY(registry);
static u64 last_id;
static unsigned int bound_at_level[BITS_PER_LONG];

struct pinfold_label *pinfold_registry_get_from(u64 id)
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

int pinfold_registry_bind(struct pinfold_label *label, struct netlink_ext_ack *extack)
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
		label->audit.label_id = label->id;
		kref_get(&label->ref);
		hash_add_rcu(pinfold_labels, &label->node, (u32)(long)cgroup);
		if (!bound_at_level[cgroup->level]++)
			set_bit(cgroup->level, &pinfold_label_levels);
	}
	mutex_unlock(&labels_lock);
	return error;
}

void pinfold_registry_unbind(struct pinfold_label *label)
{
	bool narrowed;

	/* A closed socket still sends its buffered data, which nothing would judge from now on. */
	rcu_read_lock();
	narrowed = pinfold_label_narrowed(rcu_dereference(label->policy));
	rcu_read_unlock();
	if (narrowed && !cgroup_is_populated(label->cgroup))
		pinfold_reset_connections(label);

	mutex_lock(&labels_lock);
	if (hash_hashed(&label->node)) {
		hash_del_rcu(&label->node);
		if (!--bound_at_level[label->cgroup->level])
			clear_bit(label->cgroup->level, &pinfold_label_levels);
	}
	mutex_unlock(&labels_lock);
	pinfold_questions_wake_all(&label->questions);
}

int pinfold_registry_destroy(struct pinfold_label *label)
{
	bool registered;

	if (!pinfold_label_ended(label))
		return -EBUSY;
	pinfold_registry_unbind(label);

	mutex_lock(&labels_lock);
	registered = xa_erase(&registry, label->id);
	mutex_unlock(&labels_lock);
	if (!registered)
		return -ENOENT;
	pinfold_label_put(label);
	module_put(THIS_MODULE);
	return 0;
}

void pinfold_registry_exit(void)
{
	xa_destroy(&registry);
}
