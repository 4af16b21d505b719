// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "hook.h"
#include "label.h"
#include "record.h"
#include "request.h"

/* Only a guarded file, or something that is merely closed, is ever open to question. */
static bool should_ask(const struct pinfold_policy *policy, const struct pinfold_request *request)
{
	if (pinfold_request_is_guarded_entry(request))
		return !(request->flags & (PINFOLD_RECORD_AT_SOURCE | PINFOLD_RECORD_ALIAS));
	return request->may_wait && request->cause == PINFOLD_CAUSE_CLOSED &&
	       pinfold_policy_has(policy, PINFOLD_TABLE_ASK) &&
	       pinfold_policy_denies(policy, request->cause);
}

static int error_of(const struct pinfold_request *request)
{
	/* As between two file systems, mv then copies, and each file is judged by itself. */
	if (request->cause == PINFOLD_CAUSE_MOVE)
		return -EXDEV;
	if (request->op == PINFOLD_OP_IOCTL || request->op >= PINFOLD_OP_SIGNAL)
		return -EPERM;
	return -EACCES;
}

int pinfold_request_decide(const struct pinfold_policy *policy, struct pinfold_request *request)
{
	enum pinfold_verdict verdict;
	char *reason = NULL;

	if (should_ask(policy, request)) {
		switch (pinfold_ask_poll(policy, request, &reason)) {
		case PINFOLD_ANSWER_PENDING:
			return PINFOLD_WAIT;
		case PINFOLD_ANSWER_YES:
			request->cause = PINFOLD_CAUSE_NONE;
			fallthrough;
		case PINFOLD_ANSWER_NO:
			request->flags |= PINFOLD_RECORD_ANSWERED;
			request->text = reason ?: "";
			break;
		case PINFOLD_ANSWER_NONE:
			request->flags |= PINFOLD_RECORD_UNASKED;
			break;
		case PINFOLD_ANSWER_LATE:
			request->flags |= PINFOLD_RECORD_TIMED_OUT;
			break;
		}
	}

	verdict = pinfold_policy_verdict(policy, request->cause);
	if (verdict == PINFOLD_VERDICT_DENY)
		request->flags &= ~PINFOLD_RECORD_WATCHED;
	if (request->flags & PINFOLD_RECORD_WATCHED)
		pinfold_label_set_state(policy->label, PINFOLD_STATE_TAINTED);

	if (request->cause || request->notable ||
	    request->flags & (PINFOLD_RECORD_WATCHED | PINFOLD_RECORD_ANSWERED)) {
		struct pinfold_record *record, header;

		record = pinfold_record_get(policy, request, verdict, &header);
		pinfold_audit_push(policy->label, record);
		pinfold_record_put(record, &header);
	}
	kfree(reason);
	return verdict == PINFOLD_VERDICT_DENY ? error_of(request) : 0;
}

int pinfold_request_refuse(const struct pinfold_policy *policy, enum pinfold_op op,
			   enum pinfold_cause cause, u32 detail)
{
	struct pinfold_request request = { .op = op, .cause = cause, .detail = detail };

	return pinfold_request_decide(policy, &request);
}
