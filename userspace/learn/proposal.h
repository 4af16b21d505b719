/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The policy that `pinfold learn` proposes from logs. Its size is bounded, however long they
 * are.
 */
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
	PINFOLD_TOPIC_WITHHELD, /* not granted, only listed as comments */
	PINFOLD_TOPICS
};

/* Starts out zeroed. */
struct pinfold_proposal {
	struct pinfold_strv labels;
	struct pinfold_strv extends;
	struct pinfold_needs needs[PINFOLD_TOPICS];
	size_t unlisted; /* refusals that didn't fit in @needs */
	unsigned long long lost; /* records that are missing from the logs */
};

int pinfold_proposal_add_log(struct pinfold_proposal *proposal, struct pinfold_log *log,
			     struct pinfold_error *err);

/* Writes the policy file. No log can be added afterwards. */
void pinfold_proposal_print(struct pinfold_proposal *proposal, FILE *out);
void pinfold_proposal_release(struct pinfold_proposal *proposal);

#endif
