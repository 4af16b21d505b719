// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>
#include <linux/tty.h>
#include <net/af_unix.h>

#include "label.h"
#include "memory.h"
#include "object.h"

/* Innermost lock. IPC objects are freed in softirq context. */
static DEFINE_SPINLOCK(objects_lock);
static struct hlist_head shared_table[1 << PINFOLD_OBJECT_BITS];
static struct fsnotify_group *mark_group;

static size_t object_size(const char *path)
{
	return sizeof(struct pinfold_object) + strlen(path) + 1;
}

static struct pinfold_object *new_object(struct pinfold_label *label, const void *key, u8 kind,
					 const char *path, gfp_t gfp)
{
	struct pinfold_object *object = pinfold_memory_alloc(label->cgroup, object_size(path),
							     gfp | __GFP_ZERO);

	if (object) {
		object->key = key;
		object->kind = kind;
		memcpy(object->path, path, strlen(path));
	}
	return object;
}

static unsigned int *count_of(struct pinfold_label *label, const struct pinfold_object *object)
{
	bool made = object->kind == PINFOLD_OBJECT_MADE || object->kind == PINFOLD_OBJECT_CLAIM;

	return made ? &label->objects.made : &label->objects.count;
}

static int link_object(struct pinfold_label *label, struct pinfold_object *object)
{
	struct pinfold_objects *objects = &label->objects;
	bool shared = object->kind >= PINFOLD_OBJECT_SEAL;
	struct hlist_head *table = shared ? shared_table : objects->table;
	unsigned long flags;
	int error = 0;

	spin_lock_irqsave(&objects_lock, flags);
	if (*count_of(label, object) == PINFOLD_OBJECTS_MAX) {
		error = -ENOSPC;
	} else if (!pinfold_quota_charge(&label->quota, object_size(object->path))) {
		error = -EDQUOT;
	} else {
		++*count_of(label, object);
		object->label = label;
		list_add_tail_rcu(&object->sibling, &objects->all);
		hlist_add_head_rcu(&object->node, pinfold_object_bucket(table, object->key));
	}
	spin_unlock_irqrestore(&objects_lock, flags);
	return error;
}

/* Whoever gets true has taken over the table's reference. */
static bool unlink_object(struct pinfold_object *object)
{
	struct pinfold_label *label;
	unsigned long flags;

	spin_lock_irqsave(&objects_lock, flags);
	label = object->label;
	if (label) {
		hlist_del_rcu(&object->node);
		list_del_rcu(&object->sibling);
		WRITE_ONCE(object->label, NULL);
		--*count_of(label, object);
		pinfold_quota_refund(&label->quota, object_size(object->path));
	}
	spin_unlock_irqrestore(&objects_lock, flags);
	return label;
}

static void put_tracked(void *key, u8 kind)
{
	if (kind == PINFOLD_OBJECT_TERMINAL)
		tty_kref_put(key);
	else
		sock_put(key);
}

/* Sleeps only for an inode. */
static void release_object(struct pinfold_object *object)
{
	switch (object->kind) {
	case PINFOLD_OBJECT_TERMINAL:
	case PINFOLD_OBJECT_CONNECTION:
		put_tracked((void *)object->key, object->kind);
		fallthrough;
	case PINFOLD_OBJECT_CLAIM:
		kfree_rcu(object, rcu);
		break;
	default:
		fsnotify_destroy_mark(&object->mark, mark_group);
		fsnotify_put_mark(&object->mark);
	}
}

const struct pinfold_label *pinfold_object_owner(const void *key, u8 kind)
{
	const struct pinfold_object *object = pinfold_object_find(shared_table, key, kind);

	return object ? READ_ONCE(object->label) : NULL;
}

/* An inode can be an alias of several paths, and a stream in both directions. */
static bool is_known(struct pinfold_label *label, const struct pinfold_object *new)
{
	const struct pinfold_object *old;
	bool known = false;

	rcu_read_lock();
	hlist_for_each_entry_rcu(old, pinfold_object_bucket(label->objects.table, new->key), node)
		known |= old->key == new->key && old->kind == new->kind &&
			 old->rights == new->rights &&
			 (old->kind != PINFOLD_OBJECT_ALIAS || !strcmp(old->path, new->path));
	rcu_read_unlock();
	return known;
}

static void set_state(struct pinfold_object *object, const struct pinfold_policy *policy)
{
	unsigned int parity = policy->generation & 1;

	object->state[parity] = pinfold_policy_state(policy, object->path);
	object->second_state[parity] = pinfold_policy_second_state(policy, object->path);
}

int pinfold_object_add(struct pinfold_label *label, struct inode *inode, u8 kind, const char *path,
		       u32 rights)
{
	struct pinfold_object *object = new_object(label, inode, kind, path, GFP_KERNEL);
	int error;

	if (!object)
		return -ENOMEM;
	object->rights = rights;
	if (is_known(label, object)) {
		kfree(object);
		return 0;
	}
	set_state(object, pinfold_label_policy_locked(label));

	/* Linked first, for on_mark_detached() can run as soon as the mark is on. */
	fsnotify_init_mark(&object->mark, mark_group);
	error = link_object(label, object) ?: fsnotify_add_inode_mark(&object->mark, inode, 0);
	if (error) {
		unlink_object(object);
		fsnotify_put_mark(&object->mark);
	}
	return error;
}

/* Fills in the states that @next will use. No reader may still be using them. */
void pinfold_object_prepare(const struct pinfold_policy *next)
{
	struct pinfold_object *object;

	lockdep_assert_held(&next->label->lock);
	rcu_read_lock();
	list_for_each_entry_rcu(object, &next->label->objects.all, sibling)
		set_state(object, next);
	rcu_read_unlock();
}

static int add_atomic(struct pinfold_label *label, const void *key, u8 kind)
{
	struct pinfold_object *object = new_object(label, key, kind, "", GFP_ATOMIC);

	if (object && !link_object(label, object))
		return 0;
	kfree(object);
	return -ENOMEM;
}

void pinfold_object_disclaim(const void *key)
{
	struct pinfold_object *object;

	object = (void *)pinfold_object_find(shared_table, key, PINFOLD_OBJECT_CLAIM);
	if (object && unlink_object(object))
		release_object(object);
}

int pinfold_object_claim(const void *key)
{
	struct pinfold_label *label = pinfold_current_label();

	/* An allocation that a security module fails is freed without a word. */
	pinfold_object_disclaim(key);
	return label ? add_atomic(label, key, PINFOLD_OBJECT_CLAIM) : 0;
}

/*
 * Adding a mark sleeps, so a work item does it. Until then the dentry is held. That
 * keeps the inode, and puts off the news of its deletion until the mark can hear it.
 */
void pinfold_object_adopt(struct pinfold_label *label, struct dentry *dentry, struct inode *inode)
{
	struct pinfold_objects *objects = &label->objects;
	struct pinfold_object *object;

	if (pinfold_object_find(objects->table, inode, PINFOLD_OBJECT_MADE))
		return;
	object = new_object(label, inode, PINFOLD_OBJECT_MADE, "", GFP_ATOMIC);
	if (!object || link_object(label, object)) {
		kfree(object);
		return;
	}
	/* The caller's mount keeps this above zero. A dentry must not outlive its superblock. */
	atomic_inc(&dentry->d_sb->s_active);
	object->pin = dget(dentry);
	llist_add(&object->unmarked, &objects->unmarked);
	queue_work(pinfold_workqueue, &objects->marker);
}

static void mark_adopted(struct work_struct *work)
{
	struct pinfold_objects *objects = container_of(work, struct pinfold_objects, marker);
	struct pinfold_object *object, *next;

	llist_for_each_entry_safe(object, next, llist_del_all(&objects->unmarked), unmarked) {
		struct dentry *pin = object->pin;
		struct super_block *sb = pin->d_sb;

		fsnotify_init_mark(&object->mark, mark_group);
		if (fsnotify_add_inode_mark(&object->mark, (struct inode *)object->key, 0)) {
			unlink_object(object);
			fsnotify_put_mark(&object->mark);
		}
		dput(pin);
		deactivate_super(sb);
		cond_resched();
	}
}

static bool is_closed(const struct pinfold_object *object)
{
	unsigned long flags;
	bool closed = false;

	/* While it is linked, its reference stands. */
	spin_lock_irqsave(&objects_lock, flags);
	if (object->label && object->kind == PINFOLD_OBJECT_TERMINAL)
		closed = kref_read(&((const struct tty_struct *)object->key)->kref) == 1;
	else if (object->label)
		closed = sock_flag(object->key, SOCK_DEAD);
	spin_unlock_irqrestore(&objects_lock, flags);
	return closed;
}

int pinfold_object_track(struct pinfold_label *label, void *key, u8 kind)
{
	struct pinfold_object *object;
	int error;

	if (pinfold_object_owner(key, kind) == label)
		return 0;
	list_for_each_entry_rcu(object, &label->objects.all, sibling)
		if (object->kind == kind && is_closed(object) && unlink_object(object))
			release_object(object);

	if (kind == PINFOLD_OBJECT_TERMINAL)
		tty_kref_get(key);
	else
		sock_hold(key);
	error = add_atomic(label, key, kind);
	if (error)
		put_tracked(key, kind);
	/* Pairs with pinfold_label_set_state(), which comes before pinfold_object_sever(). */
	smp_mb();
	return error;
}

static struct sock *hold_connection(const struct pinfold_object *object)
{
	struct sock *sk = NULL;

	spin_lock_irq(&objects_lock);
	if (object->label) {
		sk = (void *)object->key;
		sock_hold(sk);
	}
	spin_unlock_irq(&objects_lock);
	return sk;
}

void pinfold_object_sever(struct pinfold_label *label)
{
	struct pinfold_object *object;

	list_for_each_entry_rcu(object, &label->objects.all, sibling) {
		struct sock *sk = object->kind == PINFOLD_OBJECT_CONNECTION ?
					  hold_connection(object) :
					  NULL;

		if (!sk)
			continue;
		unix_state_lock(sk);
		WRITE_ONCE(sk->sk_shutdown, sk->sk_shutdown | SEND_SHUTDOWN);
		unix_state_unlock(sk);
		sk->sk_state_change(sk);
		sock_put(sk);
	}
}

void pinfold_object_init_label(struct pinfold_label *label)
{
	INIT_LIST_HEAD(&label->objects.all);
	init_llist_head(&label->objects.unmarked);
	INIT_WORK(&label->objects.marker, mark_adopted);
}

void pinfold_object_remove_all(struct pinfold_label *label)
{
	struct pinfold_object *object;
	bool taken;

	flush_work(&label->objects.marker);
	do {
		rcu_read_lock();
		object = list_first_or_null_rcu(&label->objects.all, typeof(*object), sibling);
		taken = object && unlink_object(object);
		rcu_read_unlock();
		if (taken)
			release_object(object);
	} while (object);

	/* Whoever else unlinked the last object may still be refunding it. */
	spin_lock_irq(&objects_lock);
	WARN_ON_ONCE(label->objects.count || label->objects.made);
	spin_unlock_irq(&objects_lock);
}

static void on_mark_detached(struct fsnotify_mark *mark, struct fsnotify_group *group)
{
	if (unlink_object(container_of(mark, struct pinfold_object, mark)))
		fsnotify_put_mark(mark);
}

static void free_mark(struct fsnotify_mark *mark)
{
	struct pinfold_object *object = container_of(mark, struct pinfold_object, mark);

	kfree_rcu(object, rcu);
}

/* The marks ask for no events. */
static const struct fsnotify_ops mark_ops = {
	.freeing_mark = on_mark_detached,
	.free_mark = free_mark,
};

int __init pinfold_object_init(void)
{
	mark_group = fsnotify_alloc_group(&mark_ops, FSNOTIFY_GROUP_DUPS);
	return PTR_ERR_OR_ZERO(mark_group);
}

void pinfold_object_exit(void)
{
	/* Each mark holds the group, and an unmount in progress can still hold a mark. */
	do {
		fsnotify_wait_marks_destroyed();
	} while (refcount_read(&mark_group->refcnt) > 1 && !schedule_timeout_uninterruptible(1));
	fsnotify_put_group(mark_group);
}
