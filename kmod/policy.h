/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_POLICY_H
#define PINFOLD_POLICY_H

#include <linux/types.h>

#include "dfa.h"
#include "rights.h"

struct cgroup;
struct file;
struct netlink_ext_ack;
struct pinfold_label;

/*
 * A verified table, never changed once it is published. A hook takes the
 * label's policy once, so that one decision never mixes two of them.
 */
struct pinfold_policy {
	struct pinfold_dfa dfa;
	struct pinfold_label *label;
	u32 generation;
	u32 dead; /* the state from which no rule can match; the second match stops there */
	size_t size; /* of the table, which follows */
};

/* Reads a table from a memfd, charged to @cgroup, and verifies it. Free it with kvfree(). */
struct pinfold_policy *pinfold_policy_read(struct file *file, struct cgroup *cgroup,
					   struct netlink_ext_ack *extack);

static inline bool pinfold_policy_has(const struct pinfold_policy *policy, u32 table_flag)
{
	return policy->dfa.table->flags & table_flag;
}

static inline enum pinfold_verdict pinfold_policy_verdict(const struct pinfold_policy *policy,
							  enum pinfold_cause cause)
{
	return pinfold_cause_verdict(cause, policy->dfa.table->mode);
}

static inline bool pinfold_policy_denies(const struct pinfold_policy *policy,
					 enum pinfold_cause cause)
{
	return pinfold_policy_verdict(policy, cause) == PINFOLD_VERDICT_DENY;
}

static inline u32 pinfold_policy_state(const struct pinfold_policy *policy, const char *path)
{
	return pinfold_dfa_walk(&policy->dfa, policy->dfa.table->start, path);
}

static inline u32 pinfold_policy_second_state(const struct pinfold_policy *policy, const char *path)
{
	return pinfold_dfa_walk(&policy->dfa, pinfold_policy_state(policy, PINFOLD_SECOND_PREFIX),
				path);
}

#endif
