/* SPDX-License-Identifier: GPL-2.0-only */
/* A label's queue of records. Each stays until the daemon says that it is stored. */
#ifndef PINFOLD_AUDIT_H
#define PINFOLD_AUDIT_H

#include <linux/list.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>
#include <uapi/pinfold.h>

/* Routine records stop at the first limit, which leaves the rest to denials. */
#define PINFOLD_AUDIT_ROUTINE_BYTES (4 << 20)
#define PINFOLD_AUDIT_BYTES	    (6 << 20)
/* Room that a label has even when its owner's other labels have used up the quota. */
#define PINFOLD_AUDIT_SURE_BYTES (64 << 10)

struct pinfold_label;

struct pinfold_audit {
	spinlock_t lock; /* guards the next four; any context */
	struct list_head fresh;
	u64 seq; /* of the last event, queued or lost */
	size_t bytes; /* in both lists */
	bool armed; /* the daemon has seen all, and waits to be woken */
	struct list_head taken; /* older than @fresh; guarded by the label's lock */
	struct delayed_work wake;
};

void pinfold_audit_init(struct pinfold_label *label);
void pinfold_audit_destroy(struct pinfold_label *label);

/* Numbers the event, and queues a copy of its record if there is room. Any context. */
void pinfold_audit_push(struct pinfold_label *label, const struct pinfold_record *record);

/*
 * Forgets the records up to *@seq, and returns how many bytes of those after
 * them fit in a batch. Sets *@seq to the last event that the batch accounts for.
 * Hold the label's lock across this and the copy of that batch.
 */
size_t pinfold_audit_advance(struct pinfold_label *label, u64 *seq);
void pinfold_audit_copy(struct pinfold_label *label, void *batch, size_t size);

#endif
