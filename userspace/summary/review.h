/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes that were allowed, and that the user should look at before running anything. */
#ifndef PINFOLD_SUMMARY_REVIEW_H
#define PINFOLD_SUMMARY_REVIEW_H

#include "../../kmod/dfa.h"
#include "audit/entry.h"
#include "survey/setup.h"

/* Starts out zeroed, but for @setup. */
struct pinfold_review {
	const struct pinfold_setup *setup;
	json_t *flagged; /* by path: whether this run made it */
	json_t *links;
	bool compiled;
	struct pinfold_table *table; /* of the flagged names */
	struct pinfold_dfa dfa;
};

/* A sieve for the log: whether an allowed record can matter to @review. */
bool pinfold_review_wants(unsigned int op, const char *target, void *review);

void pinfold_review_add(struct pinfold_review *review, const struct pinfold_entry *entry);
void pinfold_review_print(const struct pinfold_review *review);
void pinfold_review_clear(struct pinfold_review *review);

#endif
