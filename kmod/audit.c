// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "audit.h"
#include "listener.h"
#include "memory.h"
#include "work.h"

/* Long enough for a burst to make one batch. */
#define WAKE_DELAY msecs_to_jiffies(10)

struct entry {
	struct list_head node;
	struct pinfold_record record;
	char strings[];
};

static size_t entry_size(const struct pinfold_record *record)
{
	return offsetof(struct entry, record) + record->size;
}

static size_t entry_cost(const struct pinfold_record *record)
{
	return kmalloc_size_roundup(entry_size(record));
}

static bool is_routine(const struct pinfold_record *record)
{
	if (record->flags & PINFOLD_RECORD_WATCHED)
		return false;
	return record->verdict == PINFOLD_VERDICT_ALLOW || record->flags & PINFOLD_RECORD_QUIET;
}

static bool make_room(struct pinfold_audit *audit, size_t cost, bool routine)
{
	size_t total = audit->bytes + cost;

	lockdep_assert_held(&audit->lock);
	if (total > (routine ? PINFOLD_AUDIT_ROUTINE_BYTES : PINFOLD_AUDIT_BYTES))
		return false;
	if (total <= PINFOLD_AUDIT_SURE_BYTES / (routine ? 2 : 1))
		pinfold_quota_overdraw(audit->quota, cost);
	else if (!pinfold_quota_charge(audit->quota, cost))
		return false;
	audit->bytes = total;
	return true;
}

void pinfold_audit_push(struct pinfold_audit *audit, const struct pinfold_record *record)
{
	bool routine = is_routine(record), wake;
	struct entry *entry;
	unsigned long flags;

	/* Only a record that isn't routine may use the atomic memory reserves. */
	entry = pinfold_memory_alloc(audit->quota->cgroup, entry_size(record),
				     routine ? GFP_NOWAIT | __GFP_NOMEMALLOC : GFP_ATOMIC);
	if (entry) {
		entry->record = *record;
		memcpy(entry->strings, record + 1, record->size - sizeof(*record));
	}

	spin_lock_irqsave(&audit->lock, flags);
	WRITE_ONCE(audit->seq, audit->seq + 1);
	if (entry && make_room(audit, entry_cost(record), routine)) {
		entry->record.seq = audit->seq;
		list_add_tail(&entry->node, &audit->fresh);
		entry = NULL;
	}
	wake = audit->armed;
	audit->armed = false;
	spin_unlock_irqrestore(&audit->lock, flags);

	kfree(entry);
	if (wake)
		queue_delayed_work(pinfold_workqueue, &audit->wake, WAKE_DELAY);
}

/* Returns the number of the last event. Every event up to it is now in @taken, or lost. */
static u64 take_fresh(struct pinfold_audit *audit)
{
	u64 seq;

	spin_lock_irq(&audit->lock);
	list_splice_tail_init(&audit->fresh, &audit->taken);
	seq = audit->seq;
	audit->armed = list_empty(&audit->taken);
	spin_unlock_irq(&audit->lock);
	return seq;
}

static void forget(struct pinfold_audit *audit, u64 stored)
{
	struct entry *entry, *next;
	size_t freed = 0;

	list_for_each_entry_safe(entry, next, &audit->taken, node) {
		if (entry->record.seq > stored)
			break;
		freed += entry_cost(&entry->record);
		list_del(&entry->node);
		kfree(entry);
	}
	spin_lock_irq(&audit->lock);
	audit->bytes -= freed;
	spin_unlock_irq(&audit->lock);
	pinfold_quota_refund(audit->quota, freed);
}

size_t pinfold_audit_advance(struct pinfold_audit *audit, u64 *seq)
{
	struct entry *entry;
	size_t size = 0;

	lockdep_assert_held(&audit->reader);
	take_fresh(audit);
	forget(audit, *seq);
	*seq = take_fresh(audit);
	list_for_each_entry(entry, &audit->taken, node) {
		if (size + entry->record.size > PINFOLD_BATCH_MAX) {
			*seq = entry->record.seq - 1;
			break;
		}
		size += entry->record.size;
	}
	return size;
}

void pinfold_audit_copy(struct pinfold_audit *audit, void *batch, size_t size)
{
	const struct entry *entry;
	size_t done = 0;

	lockdep_assert_held(&audit->reader);
	list_for_each_entry(entry, &audit->taken, node) {
		if (done == size)
			break;
		memcpy(batch + done, (void *)entry + offsetof(struct entry, record),
		       entry->record.size);
		done += entry->record.size;
	}
}

static void wake_loader(struct work_struct *work)
{
	struct pinfold_audit *audit = container_of(work, struct pinfold_audit, wake.work);

	pinfold_listener_wake(&pinfold_loader, audit->label_id);
}

void pinfold_audit_init(struct pinfold_audit *audit, struct pinfold_quota *quota)
{
	audit->quota = quota;
	mutex_init(&audit->reader);
	spin_lock_init(&audit->lock);
	INIT_LIST_HEAD(&audit->fresh);
	INIT_LIST_HEAD(&audit->taken);
	INIT_DELAYED_WORK(&audit->wake, wake_loader);
	audit->armed = true;
}

void pinfold_audit_destroy(struct pinfold_audit *audit)
{
	cancel_delayed_work_sync(&audit->wake);
	forget(audit, take_fresh(audit));
}
