/* SPDX-License-Identifier: GPL-2.0-only */
/* The one place where an attempt is allowed or denied. */
#ifndef PINFOLD_DECIDE_H
#define PINFOLD_DECIDE_H

#include "attempt.h"

/*
 * Asks the supervisor if need be, applies the policy's mode, taints the label and makes
 * the record. Returns what the hook should: 0, an error, or PINFOLD_WAIT.
 */
int pinfold_decide(const struct pinfold_policy *policy, struct pinfold_attempt *attempt);

/* The same, for an attempt that has only an operation, a cause and a detail. */
int pinfold_decide_op(const struct pinfold_policy *policy, enum pinfold_op op,
		      enum pinfold_cause cause, u32 detail);

#endif
