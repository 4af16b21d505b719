/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A new name has no earlier state to keep. So for a second, the supervisor can let a label make
 * files in a folder, and in the folders that it makes there, with no question. That is a burst.
 * Each new file leaves a notice, which the supervisor fetches with the questions.
 *
 * A notice names its file by path. So a question that could move or remove a name ends the burst,
 * and isn't handed out before the last notice.
 */
#ifndef PINFOLD_BURST_H
#define PINFOLD_BURST_H

#include <linux/list.h>
#include <uapi/pinfold.h>

#include "listener.h"
#include "quota.h"

#define PINFOLD_BURST_FOLDER_BITS 7
#define PINFOLD_BURST_MARKERS	  8

struct dentry;
struct file;
struct inode;

/* Tells an inode from any that later has its address. It holds no reference. */
struct pinfold_inode_id {
	const struct inode *inode;
	u64 number;
	u32 generation;
};

/* Times are those of records. */
struct pinfold_burst {
	struct pinfold_listener *supervisor;
	struct pinfold_quota *quota;
	spinlock_t *lock; /* that of the label's questions; guards the rest, and the notices */
	u64 until; /* 0 once it was ended */
	struct list_head running; /* notices whose calls haven't ended */
	struct list_head finished; /* the other notices, oldest first */
	unsigned int count; /* of both */
	unsigned int marker_count;
	struct file *markers[PINFOLD_BURST_MARKERS]; /* counted; one for each call; see wait.c */
	struct pinfold_burst_folder {
		struct pinfold_inode_id id;
		u64 until;
	} folders[1 << PINFOLD_BURST_FOLDER_BITS]; /* by hash; a newer one takes the slot */
};

void pinfold_burst_init(struct pinfold_burst *burst, spinlock_t *lock,
			struct pinfold_listener *supervisor, struct pinfold_quota *quota);

/* The caller of these holds the lock. */

/* Fails while the notices of an ended burst wait. */
bool pinfold_burst_begin(struct pinfold_burst *burst, u64 until);
void pinfold_burst_add_folder(struct pinfold_burst *burst, const struct inode *folder, u64 until);
void pinfold_burst_end(struct pinfold_burst *burst);
/* Whether there are notices, or more may come. */
bool pinfold_burst_is_unfinished(const struct pinfold_burst *burst);
/* Whether the questions must wait for notices. */
bool pinfold_burst_holds_up(const struct pinfold_burst *burst);
bool pinfold_burst_has_notice(struct pinfold_burst *burst, const struct inode *inode);

/* Whether the current call may make @dentry, which @record describes. If so, it has a notice. */
bool pinfold_burst_take(struct pinfold_burst *burst, const struct pinfold_record *record,
			const struct dentry *dentry);

/* Moves notices to @batch, and returns their bytes. With @all, it waits for no call. */
size_t pinfold_burst_fetch(struct pinfold_burst *burst, void *batch, size_t size, bool all);
void pinfold_burst_destroy(struct pinfold_burst *burst);

/* These take the lock. */

/* Tells of each inode that the current task gives to a dentry, be it new or looked up. */
void pinfold_burst_see_inode(struct pinfold_burst *burst, const struct dentry *dentry,
			     const struct inode *inode);

/* Whether the current call may change @inode, since its notice is still here. */
bool pinfold_burst_amend(struct pinfold_burst *burst, const struct inode *inode);

/* The current thread's call has ended. May sleep. Returns whether the burst can use a marker. */
bool pinfold_burst_finish_call(struct pinfold_burst *burst, u64 label_id);
/* Takes over @marker. */
void pinfold_burst_add_marker(struct pinfold_burst *burst, struct file *marker);

#endif
