// SPDX-License-Identifier: GPL-2.0-only
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/hash.h>
#include <linux/slab.h>

#include "burst.h"
#include "memory.h"

/* A program sets a new file's times and mode soon after. The newest notices stay for that long. */
#define AMEND_TIME  (HZ / 50)
#define AMEND_COUNT (PINFOLD_NOTICES_MAX / 4)

struct notice {
	struct list_head node;
	pid_t thread; /* while it is running */
	unsigned long ended; /* its last call, in jiffies */
	const struct dentry *dentry; /* only compared; NULL once the file is made, or never */
	struct pinfold_inode_id id;
	u64 until; /* its folder's, which a new folder inherits */
	struct pinfold_record record;
	char strings[];
};

static struct pinfold_inode_id id_of(const struct inode *inode)
{
	return (struct pinfold_inode_id){ inode, inode->i_ino, inode->i_generation };
}

static bool is_id_of(const struct pinfold_inode_id *id, const struct inode *inode)
{
	return id->inode == inode && id->number == inode->i_ino &&
	       id->generation == inode->i_generation;
}

static struct pinfold_burst_folder *slot_of(struct pinfold_burst *burst, const struct inode *folder)
{
	return &burst->folders[hash_ptr(folder, PINFOLD_BURST_FOLDER_BITS)];
}

static size_t notice_size(const struct pinfold_record *record)
{
	return offsetof(struct notice, record) + record->size;
}

static void drop(struct pinfold_burst *burst, struct notice *notice)
{
	lockdep_assert_held(burst->lock);
	list_del(&notice->node);
	burst->count--;
	pinfold_quota_refund(burst->quota, notice_size(&notice->record));
	kfree(notice);
}

void pinfold_burst_init(struct pinfold_burst *burst, spinlock_t *lock,
			struct pinfold_listener *supervisor, struct pinfold_quota *quota)
{
	burst->lock = lock;
	burst->supervisor = supervisor;
	burst->quota = quota;
	INIT_LIST_HEAD(&burst->running);
	INIT_LIST_HEAD(&burst->finished);
}

bool pinfold_burst_holds_up(const struct pinfold_burst *burst)
{
	return !burst->until && burst->count;
}

bool pinfold_burst_is_unfinished(const struct pinfold_burst *burst)
{
	return burst->count || ktime_get_real_ns() < burst->until;
}

bool pinfold_burst_begin(struct pinfold_burst *burst, u64 until)
{
	if (pinfold_burst_holds_up(burst))
		return false;
	burst->until = max(burst->until, until);
	return true;
}

void pinfold_burst_add_folder(struct pinfold_burst *burst, const struct inode *folder, u64 until)
{
	/* Such a file system looks a name up and makes it in one step, and doesn't say which. */
	if (burst->until && !folder->i_op->atomic_open)
		*slot_of(burst, folder) = (struct pinfold_burst_folder){ id_of(folder), until };
}

void pinfold_burst_end(struct pinfold_burst *burst)
{
	if (burst->until)
		memset(burst->folders, 0, sizeof(burst->folders));
	burst->until = 0;
	/* They would keep the module loaded. */
	while (burst->marker_count)
		fput(burst->markers[--burst->marker_count]);
}

static struct notice *find(struct list_head *notices, const struct inode *inode)
{
	struct notice *notice;

	list_for_each_entry_reverse(notice, notices, node)
		if (is_id_of(&notice->id, inode))
			return notice;
	return NULL;
}

bool pinfold_burst_has_notice(struct pinfold_burst *burst, const struct inode *inode)
{
	return find(&burst->running, inode) || find(&burst->finished, inode);
}

/* A tracer can stop a call before its marker is released, and then ask a question itself. */
static bool may_run(struct pinfold_burst *burst)
{
	return burst->marker_count && !current->ptrace && pinfold_listener_alive(burst->supervisor);
}

static void run(struct pinfold_burst *burst, struct notice *notice)
{
	notice->thread = current->pid;
	list_move_tail(&notice->node, &burst->running);
	/* fput() doesn't sleep. It only queues the release. */
	fput(burst->markers[--burst->marker_count]);
}

static void finish(struct pinfold_burst *burst, struct notice *notice)
{
	notice->ended = jiffies;
	list_move_tail(&notice->node, &burst->finished);
}

bool pinfold_burst_take(struct pinfold_burst *burst, const struct pinfold_record *record,
			const struct dentry *dentry)
{
	const struct inode *parent = d_inode(dentry->d_parent);
	const struct pinfold_burst_folder *folder = slot_of(burst, parent);
	struct notice *notice;

	lockdep_assert_held(burst->lock);
	if (!is_id_of(&folder->id, parent) || ktime_get_real_ns() >= folder->until ||
	    record->target_len == PINFOLD_PATH_MAX || burst->count == PINFOLD_NOTICES_MAX ||
	    !may_run(burst))
		return false;

	notice = pinfold_memory_alloc(burst->quota->cgroup, notice_size(record), GFP_ATOMIC);
	if (!notice || !pinfold_quota_charge(burst->quota, notice_size(record))) {
		kfree(notice);
		return false;
	}
	*notice = (struct notice){ .dentry = dentry, .until = folder->until, .record = *record };
	memcpy(notice->strings, record + 1, record->size - sizeof(*record));
	notice->record.detail |= PINFOLD_CHANGE_MADE;
	INIT_LIST_HEAD(&notice->node);
	burst->count++;
	run(burst, notice);
	return true;
}

void pinfold_burst_see_inode(struct pinfold_burst *burst, const struct dentry *dentry,
			     const struct inode *inode)
{
	struct notice *notice, *next;

	/* Only this thread's own notice matters, and no other thread takes that off the list. */
	if (list_empty(&burst->running))
		return;
	spin_lock(burst->lock);
	list_for_each_entry_safe(notice, next, &burst->running, node) {
		if (notice->thread != current->pid || notice->dentry != dentry)
			continue;
		/*
		 * O_CREAT reaches its hook before the lookup, which has found a file after all. To
		 * open that may take any time, so the notice must not wait for the call's end.
		 */
		if (d_in_lookup(dentry)) {
			finish(burst, notice);
			continue;
		}
		notice->dentry = NULL;
		notice->id = id_of(inode);
		notice->record.inode = inode->i_ino;
		if (S_ISDIR(inode->i_mode))
			pinfold_burst_add_folder(burst, inode, notice->until);
	}
	spin_unlock(burst->lock);
}

bool pinfold_burst_amend(struct pinfold_burst *burst, const struct inode *inode)
{
	struct notice *notice;
	bool amends;

	spin_lock(burst->lock);
	notice = burst->until ? find(&burst->finished, inode) : NULL;
	amends = notice && ktime_get_real_ns() < notice->until && may_run(burst);
	if (amends)
		run(burst, notice);
	spin_unlock(burst->lock);
	return amends;
}

static bool lacks_marker(const struct pinfold_burst *burst)
{
	return burst->until && burst->marker_count < PINFOLD_BURST_MARKERS;
}

bool pinfold_burst_finish_call(struct pinfold_burst *burst, u64 label_id)
{
	struct notice *notice, *next;
	bool awaited, wants_marker;

	spin_lock(burst->lock);
	awaited = pinfold_burst_holds_up(burst);
	list_for_each_entry_safe(notice, next, &burst->running, node)
		if (notice->thread == current->pid)
			finish(burst, notice);
	wants_marker = lacks_marker(burst);
	spin_unlock(burst->lock);

	if (awaited)
		pinfold_listener_wake(burst->supervisor, label_id);
	return wants_marker;
}

void pinfold_burst_add_marker(struct pinfold_burst *burst, struct file *marker)
{
	spin_lock(burst->lock);
	if (lacks_marker(burst))
		burst->markers[burst->marker_count++] = marker;
	else
		fput(marker);
	spin_unlock(burst->lock);
}

size_t pinfold_burst_fetch(struct pinfold_burst *burst, void *batch, size_t size, bool all)
{
	struct notice *notice, *next;
	size_t done = 0;

	lockdep_assert_held(burst->lock);
	if (all)
		list_splice_tail_init(&burst->running, &burst->finished);
	list_for_each_entry_safe(notice, next, &burst->finished, node) {
		if (done + notice->record.size > size ||
		    (burst->until && burst->count <= AMEND_COUNT &&
		     time_before(jiffies, notice->ended + AMEND_TIME)))
			break;
		/* The others are of calls that made nothing. */
		if (!notice->dentry) {
			memcpy(batch + done, (void *)notice + offsetof(struct notice, record),
			       notice->record.size);
			done += notice->record.size;
		}
		drop(burst, notice);
	}
	return done;
}

void pinfold_burst_destroy(struct pinfold_burst *burst)
{
	struct notice *notice, *next;

	list_splice_init(&burst->running, &burst->finished);
	list_for_each_entry_safe(notice, next, &burst->finished, node)
		drop(burst, notice);
	pinfold_burst_end(burst);
}
