/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A table of kernel objects that a label knows by address rather than by name. It stands in
 * for the LSM blobs that a module can't have. mark.c, claim.c, terminal.c and connection.c
 * add the entries, and each makes sure that an address isn't reused while it is in a table.
 */
#ifndef PINFOLD_OBJECT_H
#define PINFOLD_OBJECT_H

#include <linux/fsnotify_backend.h>
#include <linux/hash.h>
#include <linux/llist.h>
#include <linux/rculist.h>
#include <linux/workqueue.h>

#include "policy.h"
#include "quota.h"

#define PINFOLD_OBJECT_BITS 9

/* A private entry of a public folder that the label made. No netlink command can add one. */
#define PINFOLD_OBJECT_MADE 127

/*
 * More kinds, besides those of enum pinfold_object_kind. Such an object belongs to one
 * label, but every label must be able to find it, so it is in a table that all share.
 */
enum {
	PINFOLD_OBJECT_SEAL = 128, /* an inode that no label may change */
	PINFOLD_OBJECT_HOLD, /* see hold.h */
	PINFOLD_OBJECT_CLAIM, /* see claim.h */
	PINFOLD_OBJECT_TERMINAL, /* the slave side of a pty that the label made */
	PINFOLD_OBJECT_CONNECTION, /* the label's end of a Unix stream to the outside */
};

/* Readers hold rcu_read_lock(). The lists and @owner change under objects_lock. */
struct pinfold_object {
	struct hlist_node node;
	void *key;
	u8 kind;
	u16 rights; /* of a stream */
	u32 state[2]; /* the matcher's after @path, for even and odd generations of the policy */
	u32 second_state[2]; /* likewise, in the second match */
	struct pinfold_objects *owner; /* NULL once unlinked */
	struct list_head sibling;
	/* Lets go of the key and frees the object. It sleeps only for an inode. */
	void (*release)(struct pinfold_object *object);
	void (*freed)(struct pinfold_object *object); /* or NULL; called as a mark is freed */
	void *data; /* for @freed */
	struct fsnotify_mark mark;
	struct dentry *pin; /* counted; keeps a new inode alive until its mark is attached */
	struct llist_node unmarked;
	struct rcu_head rcu;
	char path[]; /* with no final slash, so the root's is empty */
};

/* One label's objects. */
struct pinfold_objects {
	struct hlist_head table[1 << PINFOLD_OBJECT_BITS];
	struct list_head all; /* including those in the shared table */
	unsigned int count;
	unsigned int made; /* counted apart, so that a label can't crowd out an update or a seal */
	unsigned int held; /* likewise; hold.c checks the limit, since linking a hold can't fail */
	struct pinfold_quota *quota;
	struct llist_head unmarked; /* new inodes that wait for their marks */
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

/* These find @key in the shared table. They need rcu_read_lock(). */
struct pinfold_object *pinfold_object_find_shared(const void *key, u8 kind);
const struct pinfold_objects *pinfold_object_owner(const void *key, u8 kind);

/* Allocates an object that is in no table yet. Set its release function before linking it. */
struct pinfold_object *pinfold_object_alloc(struct pinfold_objects *objects, void *key, u8 kind,
					    const char *path, gfp_t gfp);
int pinfold_object_link(struct pinfold_objects *objects, struct pinfold_object *object);
/* Returns true to one caller only, which must then release the object. */
bool pinfold_object_unlink(struct pinfold_object *object);

/* Allocates and links an object with no path, without sleeping. */
int pinfold_object_add(struct pinfold_objects *objects, void *key, u8 kind,
		       void (*release)(struct pinfold_object *object));
/* Removes @key from the shared table, if it is there. Needs rcu_read_lock(). */
void pinfold_object_remove(const void *key, u8 kind);

/*
 * Calls @use under a spinlock that keeps @object linked, and so its key alive. Returns
 * the result, or false if the object was unlinked already. Needs rcu_read_lock().
 */
bool pinfold_object_use(const struct pinfold_object *object, bool (*use)(void *key));
/* Removes the objects of one kind whose keys are closed. Needs rcu_read_lock(). */
void pinfold_object_prune(struct pinfold_objects *objects, u8 kind, bool (*is_closed)(void *key));

/* Fills in the matcher's states for @policy. No reader may still use those of its parity. */
void pinfold_object_set_state(struct pinfold_object *object, const struct pinfold_policy *policy);
void pinfold_object_set_states(struct pinfold_objects *objects,
			       const struct pinfold_policy *policy);

void pinfold_objects_init(struct pinfold_objects *objects, struct pinfold_quota *quota);
/* Sleeps. No hook may still be able to see the label. */
void pinfold_objects_destroy(struct pinfold_objects *objects);

#endif
