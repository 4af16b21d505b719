// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "mark.h"
#include "work.h"

static struct fsnotify_group *mark_group;

static void release(struct pinfold_object *object)
{
	fsnotify_destroy_mark(&object->mark, mark_group);
	fsnotify_put_mark(&object->mark);
}

/* An inode can be an alias of several paths, and a stream in both directions. */
static bool is_known(const struct pinfold_objects *objects, const struct pinfold_object *new)
{
	const struct pinfold_object *old;
	bool known = false;

	rcu_read_lock();
	hlist_for_each_entry_rcu(old, pinfold_object_bucket(objects->table, new->key), node)
		known |= old->key == new->key && old->kind == new->kind &&
			 old->rights == new->rights &&
			 (old->kind != PINFOLD_OBJECT_ALIAS || !strcmp(old->path, new->path));
	rcu_read_unlock();
	return known;
}

int pinfold_mark_attach(struct pinfold_objects *objects, struct pinfold_object *object)
{
	int error;

	object->release = release;
	/* Link it first, because on_mark_detached() can run as soon as the mark is attached. */
	fsnotify_init_mark(&object->mark, mark_group);
	error = pinfold_object_link(objects, object) ?:
			fsnotify_add_inode_mark(&object->mark, object->key, 0);
	if (error) {
		pinfold_object_unlink(object);
		fsnotify_put_mark(&object->mark);
	}
	return error;
}

int pinfold_mark_add(struct pinfold_objects *objects, const struct pinfold_policy *policy,
		     struct inode *inode, u8 kind, const char *path, u32 rights)
{
	struct pinfold_object *object = pinfold_object_alloc(objects, inode, kind, path,
							     GFP_KERNEL);

	if (!object)
		return -ENOMEM;
	object->rights = rights;
	if (is_known(objects, object)) {
		kfree(object);
		return 0;
	}
	pinfold_object_set_state(object, policy);
	return pinfold_mark_attach(objects, object);
}

/*
 * Attaching a mark sleeps, so a work item does it. Until then a reference to the dentry
 * keeps the inode alive, and delays fsnotify_inoderemove() until there is a mark to detach.
 */
void pinfold_mark_attach_later(struct pinfold_objects *objects, struct pinfold_object *object,
			       struct dentry *dentry)
{
	object->release = release;
	if (pinfold_object_link(objects, object)) {
		kfree(object);
		return;
	}
	/* A dentry must not outlive its superblock. The caller's mount keeps s_active nonzero. */
	atomic_inc(&dentry->d_sb->s_active);
	object->pin = dget(dentry);
	llist_add(&object->unmarked, &objects->unmarked);
	queue_work(pinfold_workqueue, &objects->marker);
}

void pinfold_mark_adopt(struct pinfold_objects *objects, struct dentry *dentry, struct inode *inode)
{
	struct pinfold_object *object;

	if (pinfold_object_find(objects->table, inode, PINFOLD_OBJECT_MADE))
		return;
	object = pinfold_object_alloc(objects, inode, PINFOLD_OBJECT_MADE, "", GFP_ATOMIC);
	if (object)
		pinfold_mark_attach_later(objects, object, dentry);
}

/* A hold must not lapse, so its mark is tried until there is memory for it. */
static int add_late_mark(struct pinfold_object *object)
{
	int error;

	fsnotify_init_mark(&object->mark, mark_group);
	while ((error = fsnotify_add_inode_mark(&object->mark, object->key, 0)) == -ENOMEM &&
	       object->kind == PINFOLD_OBJECT_HOLD)
		schedule_timeout_uninterruptible(1);
	return error;
}

static void mark_adopted(struct work_struct *work)
{
	struct pinfold_objects *objects = container_of(work, struct pinfold_objects, marker);
	struct pinfold_object *object, *next;

	llist_for_each_entry_safe(object, next, llist_del_all(&objects->unmarked), unmarked) {
		struct dentry *pin = object->pin;
		struct super_block *sb = pin->d_sb;

		if (add_late_mark(object)) {
			pinfold_object_unlink(object);
			fsnotify_put_mark(&object->mark);
		}
		dput(pin);
		deactivate_super(sb);
		cond_resched();
	}
}

void pinfold_mark_start(struct pinfold_objects *objects)
{
	init_llist_head(&objects->unmarked);
	INIT_WORK(&objects->marker, mark_adopted);
}

void pinfold_mark_finish(struct pinfold_objects *objects)
{
	flush_work(&objects->marker);
}

void pinfold_mark_remove(struct pinfold_objects *objects, const struct inode *inode, u8 kind)
{
	struct pinfold_object *object;
	bool taken;

	/* The inode had its name before the caller found it, so any work for it is queued by now. */
	pinfold_mark_finish(objects);
	rcu_read_lock();
	object = pinfold_object_find_shared(inode, kind);
	taken = object && READ_ONCE(object->owner) == objects && pinfold_object_unlink(object);
	rcu_read_unlock();
	if (taken)
		release(object);
}

static void on_mark_detached(struct fsnotify_mark *mark, struct fsnotify_group *group)
{
	if (pinfold_object_unlink(container_of(mark, struct pinfold_object, mark)))
		fsnotify_put_mark(mark);
}

static void free_mark(struct fsnotify_mark *mark)
{
	struct pinfold_object *object = container_of(mark, struct pinfold_object, mark);

	if (object->freed)
		object->freed(object);
	kfree_rcu(object, rcu);
}

/* The marks ask for no events. */
static const struct fsnotify_ops mark_ops = {
	.freeing_mark = on_mark_detached,
	.free_mark = free_mark,
};

int __init pinfold_mark_init(void)
{
	mark_group = fsnotify_alloc_group(&mark_ops, FSNOTIFY_GROUP_DUPS);
	return PTR_ERR_OR_ZERO(mark_group);
}

void pinfold_mark_exit(void)
{
	/* Each mark holds the group, and an unmount in progress can still hold a mark. */
	do {
		fsnotify_wait_marks_destroyed();
	} while (refcount_read(&mark_group->refcnt) > 1 && !schedule_timeout_uninterruptible(1));
	fsnotify_put_group(mark_group);
}
