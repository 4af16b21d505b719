/* SPDX-License-Identifier: GPL-2.0-only */
/* What logs teach about the policy that their jobs need. Its size doesn't grow with theirs. */
#ifndef PINFOLD_LEARN_PROPOSAL_H
#define PINFOLD_LEARN_PROPOSAL_H

#include "audit/log.h"
#include "learn/needs.h"
#include "util/strv.h"

enum pinfold_topic {
	PINFOLD_TOPIC_READ,
	PINFOLD_TOPIC_WRITE,
	PINFOLD_TOPIC_HOSTS,
	PINFOLD_TOPIC_SOCKETS,
	PINFOLD_TOPIC_PROGRAMS,
	PINFOLD_TOPIC_WITHHELD, /* not to be granted: each is a line of text */
	PINFOLD_TOPICS
};

/* Starts out zeroed. */
struct pinfold_proposal {
	struct pinfold_strv labels;
	struct pinfold_strv extends;
	struct pinfold_needs needs[PINFOLD_TOPICS];
	size_t unlisted; /* refusals for which there was no room */
	unsigned long long lost; /* records */
};

int pinfold_proposal_add_log(struct pinfold_proposal *proposal, struct pinfold_log *log,
			     struct pinfold_error *err);

/* Writes the policy. Nothing more can be studied afterwards. */
void pinfold_proposal_print(struct pinfold_proposal *proposal, FILE *out);
void pinfold_proposal_release(struct pinfold_proposal *proposal);

#endif
