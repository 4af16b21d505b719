/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What it does to accept or reject something that waits for review. */
#ifndef PINFOLD_REVIEW_VERDICT_H
#define PINFOLD_REVIEW_VERDICT_H

#include "held/record.h"

/* Has the live run of @record carry out a verdict on the content that has this @digest. */
typedef int pinfold_verdict_relay_fn(const struct pinfold_held_record *record, const char *digest,
				     bool accept, struct pinfold_error *err);

struct pinfold_verdict_context {
	struct pinfold_held_store *store;
	struct pinfold_tree *tree;
	pinfold_verdict_relay_fn *relay;
};

/* Reads what the held content of @record would replace. */
int pinfold_verdict_read_current(const struct pinfold_verdict_context *context,
				 const struct pinfold_held_record *record,
				 struct pinfold_held_file *current, struct pinfold_error *err);

/* Acts on exactly the content in @record, and fails if @current is no longer what it replaces. */
int pinfold_verdict_carry_out(const struct pinfold_verdict_context *context,
			      struct pinfold_held_record *record,
			      const struct pinfold_held_file *current, bool accept,
			      struct pinfold_error *err);

#endif
