/* SPDX-License-Identifier: GPL-2.0-only */
/* Things that a label knows by identity rather than by name. This stands in for LSM blobs. */
#ifndef PINFOLD_OBJECT_H
#define PINFOLD_OBJECT_H

#include <linux/fsnotify_backend.h>
#include <linux/hash.h>
#include <linux/llist.h>
#include <linux/rculist.h>
#include <linux/workqueue.h>

#include "policy.h"

#define PINFOLD_OBJECT_BITS 9

/* A private entry of a public folder that is the label's own. No command can add one. */
#define PINFOLD_OBJECT_MADE 127

/*
 * Besides those of enum pinfold_object_kind. These have one owner, and every
 * label must be able to find them, so they are in a table that all share.
 */
enum {
	PINFOLD_OBJECT_SEAL = 128, /* an inode that no label may change */
	PINFOLD_OBJECT_CLAIM, /* a superblock, key or IPC object that it made; see also owner.c */
	PINFOLD_OBJECT_TERMINAL, /* the slave side of a pty that the label made */
	PINFOLD_OBJECT_CONNECTION, /* its end of a Unix stream to the outside */
};

/*
 * The key must stay unique for as long as it is in a table. An inode is pinned
 * by an fsnotify mark, which gives way when the file is deleted or unmounted; a
 * terminal or a connection is pinned by a reference; a claim is dropped as its
 * subject is freed.
 *
 * Readers hold rcu_read_lock(). The lists and @label change under objects_lock.
 */
struct pinfold_object {
	struct hlist_node node;
	const void *key;
	u8 kind;
	u16 rights; /* of a stream */
	u32 state[2]; /* that @path leads to, for even and odd generations of the policy */
	u32 second_state[2]; /* likewise, in the second match */
	struct pinfold_label *label; /* NULL once unlinked */
	struct list_head sibling;
	struct fsnotify_mark mark;
	struct dentry *pin; /* counted; holds a MADE inode until its mark is on */
	struct llist_node unmarked;
	struct rcu_head rcu;
	char path[]; /* with no final slash, so the root's is empty */
};

struct pinfold_objects {
	struct hlist_head table[1 << PINFOLD_OBJECT_BITS];
	struct list_head all; /* with those in the shared table */
	unsigned int count;
	unsigned int made; /* counted apart, so that a label can't crowd out an update or a seal */
	struct llist_head unmarked;
	struct work_struct marker; /* empties @unmarked */
};

#define pinfold_object_bucket(table, key) \
	(&(table)[hash_32((unsigned long)(key), PINFOLD_OBJECT_BITS)])

static __always_inline const struct pinfold_object *
pinfold_object_find(const struct hlist_head *table, const void *key, u8 kind)
{
	const struct pinfold_object *object;

	hlist_for_each_entry_rcu(object, pinfold_object_bucket(table, key), node)
		if (object->key == key && object->kind == kind)
			return object;
	return NULL;
}

static inline u32 pinfold_object_state(const struct pinfold_object *object,
				       const struct pinfold_policy *policy)
{
	return object->state[policy->generation & 1];
}

static inline u32 pinfold_object_second_state(const struct pinfold_object *object,
					      const struct pinfold_policy *policy)
{
	return object->second_state[policy->generation & 1];
}

/* Whose seal, claim or terminal @key is. Only compare the result. Needs rcu_read_lock(). */
const struct pinfold_label *pinfold_object_owner(const void *key, u8 kind);

/* These sleep, and need the label's lock. */
int pinfold_object_add(struct pinfold_label *label, struct inode *inode, u8 kind, const char *path,
		       u32 rights);
void pinfold_object_prepare(const struct pinfold_policy *next);

/* These need rcu_read_lock(). A claim is for the current task's label, if it has one. */
int pinfold_object_claim(const void *key);
void pinfold_object_disclaim(const void *key);
/*
 * Notes that the label made @inode, which @dentry has or is being given. If there
 * is no room for that, the file is closed to the label as another's would be.
 */
void pinfold_object_adopt(struct pinfold_label *label, struct dentry *dentry, struct inode *inode);
/* Takes a reference to a terminal or a connection, and drops those that have been closed. */
int pinfold_object_track(struct pinfold_label *label, void *key, u8 kind);
/* Ends the label's writes on its connections. No hook sees them, so the socket must refuse. */
void pinfold_object_sever(struct pinfold_label *label);

void pinfold_object_init_label(struct pinfold_label *label);
/* Sleeps. No hook can still see @label. */
void pinfold_object_remove_all(struct pinfold_label *label);

int pinfold_object_init(void);
void pinfold_object_exit(void);

#endif
