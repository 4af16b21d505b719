/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Objects that are inodes. Each is pinned by an fsnotify mark, which the kernel detaches
 * when the file is deleted or its file system is unmounted. The object is removed then.
 */
#ifndef PINFOLD_MARK_H
#define PINFOLD_MARK_H

#include "object.h"

/* Adds @inode, unless it is there already. Hold the label's lock, so that @policy stays current. */
int pinfold_mark_add(struct pinfold_objects *objects, const struct pinfold_policy *policy,
		     struct inode *inode, u8 kind, const char *path, u32 rights);

/*
 * Notes that the label made @inode, which @dentry has or is being given. If the table is
 * full, the file is closed to the label like anyone else's. Needs rcu_read_lock().
 */
void pinfold_mark_adopt(struct pinfold_objects *objects, struct dentry *dentry,
			struct inode *inode);

/* Links @object, whose key is an inode, and attaches its mark. On failure it is freed. Sleeps. */
int pinfold_mark_attach(struct pinfold_objects *objects, struct pinfold_object *object);
/* The same without sleeping, for the inode that @dentry has or is being given. */
void pinfold_mark_attach_later(struct pinfold_objects *objects, struct pinfold_object *object,
			       struct dentry *dentry);

/* Removes @inode from the shared table, if it is one of @objects. Sleeps. */
void pinfold_mark_remove(struct pinfold_objects *objects, const struct inode *inode, u8 kind);

/* Set up and flush the work that attaches the marks of one label's adopted inodes. */
void pinfold_mark_start(struct pinfold_objects *objects);
void pinfold_mark_finish(struct pinfold_objects *objects);

int pinfold_mark_init(void);
void pinfold_mark_exit(void);

#endif
