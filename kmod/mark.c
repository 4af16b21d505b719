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

int pinfold_mark_add(struct pinfold_objects *objects, const struct pinfold_policy *policy,
		     struct inode *inode, u8 kind, const char *path, u32 rights)
{
	struct pinfold_object *object = pinfold_object_alloc(objects, inode, kind, path,
							     GFP_KERNEL);
	int error;

	if (!object)
		return -ENOMEM;
	object->rights = rights;
	object->release = release;
	if (is_known(objects, object)) {
		kfree(object);
		return 0;
	}
	pinfold_object_set_state(object, policy);

	/* Link it first, because on_mark_detached() can run as soon as the mark is attached. */
	fsnotify_init_mark(&object->mark, mark_group);
	error = pinfold_object_link(objects, object) ?:
			fsnotify_add_inode_mark(&object->mark, inode, 0);
	if (error) {
		pinfold_object_unlink(object);
		fsnotify_put_mark(&object->mark);
	}
	return error;
}

/*
 * Attaching a mark sleeps, so a work item does it. Until then a reference to the dentry
 * keeps the inode alive, and delays fsnotify_inoderemove() until there is a mark to detach.
 */
void pinfold_mark_adopt(struct pinfold_objects *objects, struct dentry *dentry, struct inode *inode)
{
	struct pinfold_object *object;

	if (pinfold_object_find(objects->table, inode, PINFOLD_OBJECT_MADE))
		return;
	object = pinfold_object_alloc(objects, inode, PINFOLD_OBJECT_MADE, "", GFP_ATOMIC);
	if (!object)
		return;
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

static void mark_adopted(struct work_struct *work)
{
	struct pinfold_objects *objects = container_of(work, struct pinfold_objects, marker);
	struct pinfold_object *object, *next;

	llist_for_each_entry_safe(object, next, llist_del_all(&objects->unmarked), unmarked) {
		struct dentry *pin = object->pin;
		struct super_block *sb = pin->d_sb;

		fsnotify_init_mark(&object->mark, mark_group);
		if (fsnotify_add_inode_mark(&object->mark, object->key, 0)) {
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

static void on_mark_detached(struct fsnotify_mark *mark, struct fsnotify_group *group)
{
	if (pinfold_object_unlink(container_of(mark, struct pinfold_object, mark)))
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
