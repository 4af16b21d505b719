// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "memory.h"
#include "object.h"

/* Innermost lock. IPC objects are freed in softirq context. */
static DEFINE_SPINLOCK(objects_lock);
static struct hlist_head shared_table[1 << PINFOLD_OBJECT_BITS];

static size_t object_size(const char *path)
{
	return sizeof(struct pinfold_object) + strlen(path) + 1;
}

struct pinfold_object *pinfold_object_alloc(struct pinfold_objects *objects, void *key, u8 kind,
					    const char *path, gfp_t gfp)
{
	struct pinfold_object *object = pinfold_memory_alloc(objects->quota->cgroup,
							     object_size(path), gfp | __GFP_ZERO);

	if (object) {
		object->key = key;
		object->kind = kind;
		memcpy(object->path, path, strlen(path));
	}
	return object;
}

static unsigned int *count_of(struct pinfold_objects *objects, const struct pinfold_object *object)
{
	bool made = object->kind == PINFOLD_OBJECT_MADE || object->kind == PINFOLD_OBJECT_CLAIM;

	if (object->kind == PINFOLD_OBJECT_HOLD)
		return &objects->held;
	return made ? &objects->made : &objects->count;
}

int pinfold_object_link(struct pinfold_objects *objects, struct pinfold_object *object)
{
	bool shared = object->kind >= PINFOLD_OBJECT_SEAL;
	struct hlist_head *table = shared ? shared_table : objects->table;
	unsigned long flags;
	int error = 0;

	spin_lock_irqsave(&objects_lock, flags);
	if (object->kind == PINFOLD_OBJECT_HOLD)
		pinfold_quota_overdraw(objects->quota, object_size(object->path));
	else if (*count_of(objects, object) == PINFOLD_OBJECTS_MAX)
		error = -ENOSPC;
	else if (!pinfold_quota_charge(objects->quota, object_size(object->path)))
		error = -EDQUOT;
	if (!error) {
		++*count_of(objects, object);
		object->owner = objects;
		list_add_tail_rcu(&object->sibling, &objects->all);
		hlist_add_head_rcu(&object->node, pinfold_object_bucket(table, object->key));
	}
	spin_unlock_irqrestore(&objects_lock, flags);
	return error;
}

bool pinfold_object_unlink(struct pinfold_object *object)
{
	struct pinfold_objects *objects;
	unsigned long flags;

	spin_lock_irqsave(&objects_lock, flags);
	objects = object->owner;
	if (objects) {
		hlist_del_rcu(&object->node);
		list_del_rcu(&object->sibling);
		WRITE_ONCE(object->owner, NULL);
		--*count_of(objects, object);
		pinfold_quota_refund(objects->quota, object_size(object->path));
	}
	spin_unlock_irqrestore(&objects_lock, flags);
	return objects;
}

struct pinfold_object *pinfold_object_find_shared(const void *key, u8 kind)
{
	return (void *)pinfold_object_find(shared_table, key, kind);
}

const struct pinfold_objects *pinfold_object_owner(const void *key, u8 kind)
{
	const struct pinfold_object *object = pinfold_object_find_shared(key, kind);

	return object ? READ_ONCE(object->owner) : NULL;
}

int pinfold_object_add(struct pinfold_objects *objects, void *key, u8 kind,
		       void (*release)(struct pinfold_object *object))
{
	struct pinfold_object *object = pinfold_object_alloc(objects, key, kind, "", GFP_ATOMIC);

	if (!object)
		return -ENOMEM;
	object->release = release;
	if (!pinfold_object_link(objects, object))
		return 0;
	kfree(object);
	return -ENOMEM;
}

void pinfold_object_remove(const void *key, u8 kind)
{
	struct pinfold_object *object = pinfold_object_find_shared(key, kind);

	if (object && pinfold_object_unlink(object))
		object->release(object);
}

bool pinfold_object_use(const struct pinfold_object *object, bool (*use)(void *key))
{
	unsigned long flags;
	bool result;

	spin_lock_irqsave(&objects_lock, flags);
	result = object->owner && use(object->key);
	spin_unlock_irqrestore(&objects_lock, flags);
	return result;
}

void pinfold_object_prune(struct pinfold_objects *objects, u8 kind, bool (*is_closed)(void *key))
{
	struct pinfold_object *object;

	list_for_each_entry_rcu(object, &objects->all, sibling)
		if (object->kind == kind && pinfold_object_use(object, is_closed) &&
		    pinfold_object_unlink(object))
			object->release(object);
}

void pinfold_object_set_state(struct pinfold_object *object, const struct pinfold_policy *policy)
{
	unsigned int parity = policy->generation & 1;

	object->state[parity] = pinfold_policy_state(policy, object->path);
	object->second_state[parity] = pinfold_policy_second_state(policy, object->path);
}

void pinfold_object_set_states(struct pinfold_objects *objects, const struct pinfold_policy *policy)
{
	struct pinfold_object *object;

	rcu_read_lock();
	list_for_each_entry_rcu(object, &objects->all, sibling)
		pinfold_object_set_state(object, policy);
	rcu_read_unlock();
}

void pinfold_objects_init(struct pinfold_objects *objects, struct pinfold_quota *quota)
{
	INIT_LIST_HEAD(&objects->all);
	objects->quota = quota;
}

void pinfold_objects_destroy(struct pinfold_objects *objects)
{
	struct pinfold_object *object;
	bool taken;

	do {
		rcu_read_lock();
		object = list_first_or_null_rcu(&objects->all, typeof(*object), sibling);
		taken = object && pinfold_object_unlink(object);
		rcu_read_unlock();
		if (taken)
			object->release(object);
	} while (object);

	/* Another task that unlinked the last object may still be refunding it, under this lock. */
	spin_lock_irq(&objects_lock);
	WARN_ON_ONCE(objects->count || objects->made || objects->held);
	spin_unlock_irq(&objects_lock);
}
