/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes attempts out as records. No path becomes text anywhere else. */
#ifndef PINFOLD_RECORD_H
#define PINFOLD_RECORD_H

#include "attempt.h"

/*
 * Returns the record in this CPU's buffer, with preemption off until the put.
 * Where names can't be built, as in a softirq, it has no strings and is in @header.
 */
struct pinfold_record *pinfold_record_get(const struct pinfold_policy *policy,
					  const struct pinfold_attempt *attempt,
					  enum pinfold_verdict verdict,
					  struct pinfold_record *header);
void pinfold_record_put(struct pinfold_record *record, struct pinfold_record *header);

/* Queues a record that holds text from userspace. Sleeps. */
int pinfold_record_note(struct pinfold_label *label, enum pinfold_verdict verdict, const void *text,
			size_t len);

int pinfold_record_init(void);
void pinfold_record_exit(void);

#endif
