// SPDX-License-Identifier: GPL-2.0-only
#include <linux/slab.h>

#include "ask.h"
#include "caller.h"
#include "label.h"
#include "memory.h"
#include "record.h"
#include "request.h"

/* A waiter polls every few milliseconds, so one that hasn't for this long is gone or stopped. */
#define ABANDONED (2 * HZ)

struct question {
	struct list_head node;
	pid_t thread; /* 0 once its call has gone on without the answer */
	unsigned long deadline;
	unsigned long polled;
	enum pinfold_answer answer;
	bool fetched;
	bool looked_again;
	const struct inode *sealed; /* only compared */
	char *reason;
	struct pinfold_record record;
	char strings[];
};

static size_t question_size(const struct pinfold_record *record)
{
	return offsetof(struct question, record) + record->size;
}

static void drop(struct pinfold_label *label, struct question *question)
{
	lockdep_assert_held(&label->ask.lock);
	list_del(&question->node);
	label->ask.count--;
	pinfold_quota_refund(&label->quota, question_size(&question->record));
	kfree(question->reason);
	kfree(question);
}

static void drop_abandoned(struct pinfold_label *label)
{
	struct question *question, *next;

	list_for_each_entry_safe(question, next, &label->ask.questions, node)
		if (time_after(jiffies, question->polled + ABANDONED) ||
		    (!question->thread && question->answer != PINFOLD_ANSWER_PENDING))
			drop(label, question);
}

static enum pinfold_answer post(struct pinfold_label *label, const struct pinfold_record *record)
{
	bool guard = record->cause == PINFOLD_CAUSE_GUARD;
	struct pinfold_ask *ask = &label->ask;
	struct question *question;

	/* Nobody can vouch for a path that may have lost its middle. */
	if (max(record->target_len, record->source_len) == PINFOLD_PATH_MAX)
		return PINFOLD_ANSWER_NONE;
	if (ask->count == PINFOLD_QUESTIONS_MAX)
		drop_abandoned(label);
	if (ask->count == PINFOLD_QUESTIONS_MAX || !pinfold_listener_alive(&ask->supervisor))
		return PINFOLD_ANSWER_NONE;

	question = pinfold_memory_alloc(label->cgroup, question_size(record),
					GFP_ATOMIC | __GFP_ZERO);
	if (!question || !pinfold_quota_charge(&label->quota, question_size(record))) {
		kfree(question);
		return PINFOLD_ANSWER_NONE;
	}
	question->record = *record;
	memcpy(question->strings, record + 1, record->size - sizeof(*record));
	question->record.seq = ++ask->last_id;
	question->thread = current->pid;
	question->polled = jiffies;
	question->deadline = jiffies +
			     (guard ? PINFOLD_GUARD_SECONDS : PINFOLD_APPROVAL_SECONDS) * HZ;
	list_add_tail(&question->node, &ask->questions);
	ask->count++;
	queue_work(pinfold_workqueue, &ask->wake);
	return PINFOLD_ANSWER_PENDING;
}

/* The seal goes when its file is deleted, and the address may then be another inode's. */
static bool is_sealed_for(const struct pinfold_label *label, const struct question *question,
			  const struct inode *inode)
{
	return inode == question->sealed &&
	       pinfold_object_owner(inode, PINFOLD_OBJECT_SEAL) == label;
}

static enum pinfold_answer collect(struct pinfold_label *label, struct question *question,
				   const struct pinfold_request *request)
{
	question->polled = jiffies;
	if (time_after(jiffies, question->deadline))
		return PINFOLD_ANSWER_LATE;
	if (question->answer == PINFOLD_ANSWER_PENDING)
		return pinfold_listener_alive(&label->ask.supervisor) ? PINFOLD_ANSWER_PENDING :
									PINFOLD_ANSWER_NONE;

	/* What was checked is what lands: a yes holds for the sealed inode alone. */
	if (question->answer == PINFOLD_ANSWER_YES && request->cause == PINFOLD_CAUSE_GUARD &&
	    request->source && !is_sealed_for(label, question, d_inode(request->source))) {
		/* link() may have looked its source up just before the checker replaced it. */
		if (question->looked_again)
			return PINFOLD_ANSWER_NO;
		question->looked_again = true;
		return PINFOLD_ANSWER_PENDING;
	}
	return question->answer;
}

/* With O_EXCL, the restarted call fails on the supervisor's draft, and no hook sees that. */
static bool is_stale_creation(const struct question *question)
{
	return question->record.op == PINFOLD_OP_CREATE &&
	       time_after(jiffies, question->polled + ABANDONED);
}

static struct question *find_own(struct pinfold_ask *ask, const struct pinfold_record *record)
{
	struct question *question;

	list_for_each_entry(question, &ask->questions, node)
		if (question->thread == current->pid && !is_stale_creation(question) &&
		    pinfold_record_same_request(&question->record, record))
			return question;
	return NULL;
}

enum pinfold_answer pinfold_ask_poll(const struct pinfold_policy *policy,
				     const struct pinfold_request *request, char **reason)
{
	struct pinfold_label *label = policy->label;
	struct pinfold_record *record, header;
	enum pinfold_answer answer;
	struct question *question;

	if (!pinfold_caller_can_restart())
		return PINFOLD_ANSWER_NONE;

	record = pinfold_record_get(policy, request, PINFOLD_VERDICT_DENY, &header);
	spin_lock(&label->ask.lock);
	question = find_own(&label->ask, record);
	answer = question ? collect(label, question, request) : post(label, record);
	if (question && answer != PINFOLD_ANSWER_PENDING) {
		swap(*reason, question->reason);
		drop(label, question);
	}
	spin_unlock(&label->ask.lock);
	pinfold_record_put(record, &header);
	return answer;
}

void pinfold_ask_forget_creation(struct pinfold_label *label)
{
	struct question *question;

	spin_lock(&label->ask.lock);
	list_for_each_entry(question, &label->ask.questions, node)
		if (question->thread == current->pid && question->record.op == PINFOLD_OP_CREATE)
			question->thread = 0;
	spin_unlock(&label->ask.lock);
}

size_t pinfold_ask_fetch(struct pinfold_label *label, void *batch, size_t size)
{
	struct question *question;
	size_t done = 0;

	spin_lock(&label->ask.lock);
	list_for_each_entry(question, &label->ask.questions, node) {
		if (question->fetched || done + question->record.size > size)
			continue;
		memcpy(batch + done, (void *)question + offsetof(struct question, record),
		       question->record.size);
		done += question->record.size;
		question->fetched = true;
	}
	spin_unlock(&label->ask.lock);
	return done;
}

static struct question *find_open(struct pinfold_ask *ask, u64 id)
{
	struct question *question;

	lockdep_assert_held(&ask->lock);
	list_for_each_entry(question, &ask->questions, node)
		if (question->record.seq == id && question->answer == PINFOLD_ANSWER_PENDING &&
		    !time_after(jiffies, question->deadline))
			return question;
	return NULL;
}

int pinfold_ask_seal(struct pinfold_label *label, u64 id, struct inode *inode)
{
	struct question *question;
	int error;

	mutex_lock(&label->lock);
	error = pinfold_object_add(label, inode, PINFOLD_OBJECT_SEAL, "", 0);
	mutex_unlock(&label->lock);
	if (error)
		return error;

	spin_lock(&label->ask.lock);
	/* If this inode has the address of one that is gone, it must not inherit its approval. */
	list_for_each_entry(question, &label->ask.questions, node)
		if (question->sealed == inode)
			question->sealed = NULL;
	question = find_open(&label->ask, id);
	if (question)
		question->sealed = inode;
	spin_unlock(&label->ask.lock);
	return question ? 0 : -ENOENT;
}

int pinfold_ask_answer(struct pinfold_label *label, u64 id, bool yes, char *reason)
{
	struct question *question;

	spin_lock(&label->ask.lock);
	question = find_open(&label->ask, id);
	if (question) {
		question->answer = yes ? PINFOLD_ANSWER_YES : PINFOLD_ANSWER_NO;
		swap(question->reason, reason);
	}
	spin_unlock(&label->ask.lock);
	kfree(reason);
	return question ? 0 : -ENOENT;
}

static void wake_supervisor(struct work_struct *work)
{
	struct pinfold_label *label = container_of(work, struct pinfold_label, ask.wake);

	pinfold_listener_wake(&label->ask.supervisor, label->id);
}

void pinfold_ask_init(struct pinfold_label *label)
{
	spin_lock_init(&label->ask.lock);
	spin_lock_init(&label->ask.supervisor.lock);
	INIT_LIST_HEAD(&label->ask.questions);
	INIT_WORK(&label->ask.wake, wake_supervisor);
}

void pinfold_ask_destroy(struct pinfold_label *label)
{
	struct question *question, *next;

	cancel_work_sync(&label->ask.wake);
	spin_lock(&label->ask.lock);
	list_for_each_entry_safe(question, next, &label->ask.questions, node)
		drop(label, question);
	spin_unlock(&label->ask.lock);
	pinfold_listener_clear(&label->ask.supervisor);
}
