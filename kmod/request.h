/* SPDX-License-Identifier: GPL-2.0-only */
/* Hooks describe what a task wants and what stands against it. One function decides. */
#ifndef PINFOLD_REQUEST_H
#define PINFOLD_REQUEST_H

#include <linux/bits.h>

#include "flow.h"
#include "policy.h"

struct dentry;
struct linux_binprm;

/* Most fields become those of the record. */
struct pinfold_request {
	enum pinfold_op op;
	enum pinfold_cause cause; /* hooks change it only with pinfold_request_raise() */
	u64 waived; /* a bit for each cause that doesn't apply */
	u16 flags; /* PINFOLD_RECORD_* */
	bool notable; /* record it even when it is allowed */
	bool may_wait; /* the supervisor can be asked, and the hook can return PINFOLD_WAIT */
	u32 detail;
	pid_t pid; /* of another process */
	struct pinfold_peer peer;
	const struct dentry *target;
	const struct dentry *source;
	const char *abstract; /* a Unix socket's name, in place of @target */
	size_t abstract_len;
	const char *text;
	const struct linux_binprm *bprm; /* once its arguments are in the task's own memory */
};

/*
 * Makes an exemption, before anything is judged. It names the one cause that it is
 * an exemption from, so that it can't lift a rule that its author didn't think of.
 */
static inline void pinfold_request_waive(struct pinfold_request *request, enum pinfold_cause cause)
{
	request->waived |= BIT_ULL(cause);
}

/* Keeps the stronger of two causes, and says whether that is the new one. */
static inline bool pinfold_request_raise(struct pinfold_request *request, enum pinfold_cause cause)
{
	if (cause <= request->cause || request->waived & BIT_ULL(cause))
		return false;
	request->cause = cause;
	request->flags &= ~(PINFOLD_RECORD_AT_SOURCE | PINFOLD_RECORD_ALIAS);
	return true;
}

/* Whether it makes, replaces or removes a guarded name. Its hook holds that name's directory locked. */
static inline bool pinfold_request_is_guarded_entry(const struct pinfold_request *request)
{
	return request->cause == PINFOLD_CAUSE_GUARD && request->may_wait &&
	       (request->source || request->op == PINFOLD_OP_DELETE ||
		request->op == PINFOLD_OP_CREATE || request->op == PINFOLD_OP_SYMLINK);
}

/* Applies the mode, asks, taints and records. Returns what the hook should. */
int pinfold_request_decide(const struct pinfold_policy *policy, struct pinfold_request *request);

/* For a request that has only an operation and a cause. */
int pinfold_request_refuse(const struct pinfold_policy *policy, enum pinfold_op op,
			   enum pinfold_cause cause, u32 detail);

#endif
