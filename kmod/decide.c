// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "caller.h"
#include "decide.h"
#include "hold.h"
#include "hook.h"
#include "keep.h"
#include "label.h"
#include "record.h"

/* The supervisor can lift two causes: a guard, and the lack of a grant. */
static bool should_ask(const struct pinfold_policy *policy, const struct pinfold_attempt *attempt)
{
	if (pinfold_attempt_is_guarded_entry(attempt))
		return !(attempt->flags & (PINFOLD_RECORD_AT_SOURCE | PINFOLD_RECORD_ALIAS));
	return attempt->may_wait && attempt->cause == PINFOLD_CAUSE_CLOSED &&
	       pinfold_policy_has(policy, PINFOLD_TABLE_ASK) &&
	       pinfold_policy_denies(policy, attempt->cause);
}

static enum pinfold_answer ask(const struct pinfold_policy *policy,
			       const struct pinfold_attempt *attempt, char **reason)
{
	const struct inode *sealed = attempt->source ? d_inode(attempt->source) : NULL;
	struct pinfold_label *label = policy->label;
	struct pinfold_record *record, header;
	enum pinfold_answer answer;

	if (!pinfold_caller_can_restart())
		return PINFOLD_ANSWER_NONE;
	/* A seal ends when its file is deleted, and another inode may then get the same address. */
	if (sealed && pinfold_label_owning(sealed, PINFOLD_OBJECT_SEAL) != label)
		sealed = NULL;

	record = pinfold_record_get(policy, attempt, PINFOLD_VERDICT_DENY, &header);
	answer = pinfold_question_ask(&label->questions, record, sealed, reason);
	pinfold_record_put(record, &header);
	return answer;
}

static void note_answer(struct pinfold_attempt *attempt, enum pinfold_answer answer,
			const char *reason)
{
	if (answer == PINFOLD_ANSWER_NONE) {
		attempt->flags |= PINFOLD_RECORD_UNASKED;
	} else if (answer == PINFOLD_ANSWER_LATE) {
		attempt->flags |= PINFOLD_RECORD_TIMED_OUT;
	} else {
		attempt->flags |= PINFOLD_RECORD_ANSWERED;
		attempt->text = reason ?: "";
	}
}

/*
 * One question has the supervisor both keep the earlier state and hold the result. Where the cause
 * doesn't deny, nothing is held: a yes with a reason then says that the change would be refused.
 */
static bool consult_about_holding(const struct pinfold_policy *policy,
				  struct pinfold_attempt *attempt, char **reason)
{
	bool enforced = pinfold_policy_denies(policy, attempt->cause);
	enum pinfold_answer answer;

	if (enforced)
		WRITE_ONCE(policy->label->has_held, true);
	attempt->change |= PINFOLD_CHANGE_HELD;
	answer = pinfold_keep_ask(policy, attempt, reason);
	if (answer == PINFOLD_ANSWER_PENDING)
		return false;
	if (answer != PINFOLD_ANSWER_YES && !enforced)
		pinfold_attempt_raise(attempt, PINFOLD_CAUSE_UNKEPT);

	if (answer == PINFOLD_ANSWER_YES && !*reason &&
	    (!enforced || pinfold_hold_secure(policy->label, attempt))) {
		attempt->cause = PINFOLD_CAUSE_NONE;
		attempt->flags |= PINFOLD_RECORD_HELD;
	} else if (*reason || (answer == PINFOLD_ANSWER_NONE && !enforced)) {
		note_answer(attempt, answer, *reason);
	}
	return true;
}

/*
 * Asks what needs asking, and returns false if the call must wait. The question about keeping
 * comes first, because a guard's checker changes files, and its yes can be used only once.
 */
static bool consult(const struct pinfold_policy *policy, struct pinfold_attempt *attempt,
		    char **reason)
{
	enum pinfold_answer answer = PINFOLD_ANSWER_YES;
	bool asks = should_ask(policy, attempt);

	if (pinfold_hold_applies(policy, attempt))
		return consult_about_holding(policy, attempt, reason);
	if (asks || !pinfold_policy_denies(policy, attempt->cause))
		answer = pinfold_keep_ask(policy, attempt, reason);
	if (answer == PINFOLD_ANSWER_PENDING)
		return false;
	if (answer != PINFOLD_ANSWER_YES) {
		pinfold_attempt_raise(attempt, PINFOLD_CAUSE_UNKEPT);
	} else if (asks) {
		answer = ask(policy, attempt, reason);
		if (answer == PINFOLD_ANSWER_PENDING)
			return false;
		if (answer == PINFOLD_ANSWER_YES)
			attempt->cause = PINFOLD_CAUSE_NONE;
	} else {
		return true;
	}
	note_answer(attempt, answer, *reason);
	return true;
}

int pinfold_decide(const struct pinfold_policy *policy, struct pinfold_attempt *attempt)
{
	enum pinfold_verdict verdict;
	char *reason = NULL;

	if (!consult(policy, attempt, &reason))
		return PINFOLD_WAIT;

	verdict = pinfold_policy_verdict(policy, attempt->cause);
	if (verdict == PINFOLD_VERDICT_DENY)
		attempt->flags &= ~PINFOLD_RECORD_WATCHED;
	if (attempt->flags & PINFOLD_RECORD_WATCHED)
		pinfold_label_set_state(policy->label, PINFOLD_STATE_TAINTED);

	if (pinfold_attempt_is_recorded(attempt)) {
		struct pinfold_record *record, header;

		record = pinfold_record_get(policy, attempt, verdict, &header);
		pinfold_audit_push(&policy->label->audit, record);
		pinfold_record_put(record, &header);
	}
	kfree(reason);
	return verdict == PINFOLD_VERDICT_DENY ? pinfold_attempt_error(attempt) : 0;
}

int pinfold_decide_op(const struct pinfold_policy *policy, enum pinfold_op op,
		      enum pinfold_cause cause, u32 detail)
{
	struct pinfold_attempt attempt = { .op = op, .cause = cause, .detail = detail };

	return pinfold_decide(policy, &attempt);
}
