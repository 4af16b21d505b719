/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An attempt is an action that a task in a label tries. A hook fills it in, together with
 * its cause: the strongest reason to refuse it. pinfold_decide() does the rest.
 */
#ifndef PINFOLD_ATTEMPT_H
#define PINFOLD_ATTEMPT_H

#include <linux/bits.h>

#include "flow.h"
#include "policy.h"

struct dentry;
struct linux_binprm;

/* Most fields become those of the record. */
struct pinfold_attempt {
	enum pinfold_op op;
	enum pinfold_cause cause; /* hooks change it only with pinfold_attempt_raise() */
	u64 raised; /* a bit for each cause that applies, the weaker ones too */
	u64 waived; /* a bit for each cause that doesn't apply */
	u16 flags; /* PINFOLD_RECORD_* */
	u8 change; /* PINFOLD_CHANGE_*, as far as the hook knows them */
	bool may_wait; /* the supervisor can be asked, and the hook can return PINFOLD_WAIT */
	bool may_hold; /* what it would leave is nothing, a folder, or a file that can be held */
	bool may_burst; /* it makes a file, folder or link whose name no rule singles out */
	bool times_only; /* it sets nothing but a file's times */
	bool in_burst; /* it changes a file that a burst has just made */
	bool internal; /* its object is the label's own pipe, pty, tmpfs or Unix datagram socket */
	bool proxied; /* its peer is the run's proxy */
	bool unserved; /* its peer is a local port that nobody listens on */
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
 * Exempts the attempt from one cause. Call it before anything is judged. An exemption
 * names its cause, so that it can't lift some other rule by accident.
 */
static inline void pinfold_attempt_waive(struct pinfold_attempt *attempt, enum pinfold_cause cause)
{
	attempt->waived |= BIT_ULL(cause);
}

/* Keeps the stronger of two causes, and says whether that is the new one. */
static inline bool pinfold_attempt_raise(struct pinfold_attempt *attempt, enum pinfold_cause cause)
{
	if (attempt->waived & BIT_ULL(cause))
		return false;
	attempt->raised |= BIT_ULL(cause);
	if (cause <= attempt->cause)
		return false;
	attempt->cause = cause;
	attempt->flags &= ~(PINFOLD_RECORD_AT_SOURCE | PINFOLD_RECORD_ALIAS);
	return true;
}

/* Whether it replaces or removes a guarded name. If so, the name's folder is locked. */
static inline bool pinfold_attempt_is_guarded_entry(const struct pinfold_attempt *attempt)
{
	return attempt->cause == PINFOLD_CAUSE_GUARD && attempt->may_wait &&
	       (attempt->source || attempt->op == PINFOLD_OP_DELETE);
}

/* Whether the attempt gets an audit record. No hook decides this for itself. */
bool pinfold_attempt_is_recorded(const struct pinfold_attempt *attempt);

/* The error that the call fails with if it is denied. */
int pinfold_attempt_error(const struct pinfold_attempt *attempt);

#endif
