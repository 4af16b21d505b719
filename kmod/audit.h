/* SPDX-License-Identifier: GPL-2.0-only */
/* A label's queue of records. Each stays until the loader says that it is stored. */
#ifndef PINFOLD_AUDIT_H
#define PINFOLD_AUDIT_H

#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>
#include <uapi/pinfold.h>

#include "quota.h"

/* Routine records stop at the first limit, which leaves the rest to denials. */
#define PINFOLD_AUDIT_ROUTINE_BYTES (4 << 20)
#define PINFOLD_AUDIT_BYTES	    (6 << 20)
/* Room that a label has even when its owner's other labels have used up the quota. */
#define PINFOLD_AUDIT_SURE_BYTES (64 << 10)

struct pinfold_audit {
	spinlock_t lock; /* guards the next four; any context */
	struct list_head fresh;
	u64 seq; /* of the last event, queued or lost */
	size_t bytes; /* in both lists */
	bool armed; /* the loader has read everything, and waits to be woken */
	struct mutex reader; /* guards @taken */
	struct list_head taken; /* older than @fresh */
	struct delayed_work wake;
	struct pinfold_quota *quota;
	u64 label_id; /* for the message that wakes the loader */
};

void pinfold_audit_init(struct pinfold_audit *audit, struct pinfold_quota *quota);
void pinfold_audit_destroy(struct pinfold_audit *audit);

/* Numbers the event, and queues a copy of its record if there is room. Any context. */
void pinfold_audit_push(struct pinfold_audit *audit, const struct pinfold_record *record);

/*
 * Forgets the records up to *@seq, and returns how many bytes of those after
 * them fit in a batch. Sets *@seq to the last event that the batch accounts for.
 * Hold @audit->reader across this and the copy of that batch.
 */
size_t pinfold_audit_advance(struct pinfold_audit *audit, u64 *seq);
void pinfold_audit_copy(struct pinfold_audit *audit, void *batch, size_t size);

#endif
