/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Copies a label's denials and alerts to the system's journal, for a fleet to collect. */
#ifndef PINFOLD_RECORDER_JOURNAL_H
#define PINFOLD_RECORDER_JOURNAL_H

#include <sys/types.h>

#include "audit/entry.h"

/* For one label. Starts out zeroed. */
struct pinfold_journal {
	uint64_t since; /* when the current interval began */
	unsigned int denials; /* in that interval */
	uint64_t left_out; /* and not yet told of */
};

void pinfold_journal_feed(struct pinfold_journal *journal, uid_t owner,
			  const struct pinfold_entry *entry);

#endif
