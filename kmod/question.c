// SPDX-License-Identifier: GPL-2.0-only
#include <linux/file.h>
#include <linux/ktime.h>
#include <linux/slab.h>

#include "memory.h"
#include "question.h"
#include "question_private.h"

/* A thread that is neither waiting nor back in the hook for this long has moved on, or stopped. */
#define RESTART_TIME (2 * HZ)

static size_t question_size(const struct pinfold_record *record)
{
	return offsetof(struct pinfold_question, record) + record->size;
}

static unsigned int *count_of(struct pinfold_questions *questions,
			      const struct pinfold_record *record)
{
	return pinfold_record_is_about_keeping(record) ? &questions->keep_count : &questions->count;
}

void pinfold_question_drop(struct pinfold_questions *questions, struct pinfold_question *question)
{
	lockdep_assert_held(&questions->lock);
	list_del(&question->node);
	--*count_of(questions, &question->record);
	pinfold_quota_refund(questions->quota, question_size(&question->record));
	if (question->marker)
		fput(question->marker);
	kfree(question->reserve);
	kfree(question->siblings);
	kfree(question->reason);
	kfree(question);
}

static bool has_lapsed(const struct pinfold_question *question)
{
	return !ktime_before(ktime_get(), question->deadline);
}

bool pinfold_question_is_abandoned(const struct pinfold_question *question)
{
	if (question->progress == PINFOLD_PROGRESS_FINISHED)
		return !question->siblings ||
		       time_after(jiffies, question->seen + PINFOLD_SIBLING_TIME);
	return !question->sleeper && question->progress == PINFOLD_PROGRESS_ASKING &&
	       (!question->thread || time_after(jiffies, question->seen + RESTART_TIME));
}

static void drop_abandoned(struct pinfold_questions *questions)
{
	struct pinfold_question *question, *next;

	list_for_each_entry_safe(question, next, &questions->list, node)
		if (pinfold_question_is_abandoned(question))
			pinfold_question_drop(questions, question);
}

static ktime_t deadline_for(const struct pinfold_record *record)
{
	bool guard = record->cause == PINFOLD_CAUSE_GUARD;

	/* A large file takes long to copy, and a label may be frozen for any time. */
	if (pinfold_record_is_about_keeping(record))
		return KTIME_MAX;
	return ktime_get() +
	       (guard ? PINFOLD_GUARD_SECONDS : PINFOLD_APPROVAL_SECONDS) * NSEC_PER_SEC;
}

enum pinfold_answer pinfold_question_post(struct pinfold_questions *questions,
					  const struct pinfold_record *record)
{
	unsigned int limit = pinfold_record_is_about_keeping(record) ? PINFOLD_KEEP_QUESTIONS_MAX :
								       PINFOLD_QUESTIONS_MAX;
	unsigned int *count = count_of(questions, record);
	struct pinfold_question *question;

	/* A path of this length may have been truncated, so the supervisor couldn't check it. */
	if (max(record->target_len, record->source_len) == PINFOLD_PATH_MAX)
		return PINFOLD_ANSWER_NONE;
	if (*count == limit)
		drop_abandoned(questions);
	if (*count == limit || !pinfold_listener_alive(&questions->supervisor))
		return PINFOLD_ANSWER_NONE;

	question = pinfold_memory_alloc(questions->quota->cgroup, question_size(record),
					GFP_ATOMIC | __GFP_ZERO);
	if (!question || !pinfold_quota_charge(questions->quota, question_size(record))) {
		kfree(question);
		return PINFOLD_ANSWER_NONE;
	}
	question->record = *record;
	memcpy(question->strings, record + 1, record->size - sizeof(*record));
	question->record.seq = ++questions->last_id;
	question->thread = current->pid;
	question->awaited = true;
	question->seen = jiffies;
	question->deadline = deadline_for(record);
	list_add_tail(&question->node, &questions->list);
	++*count;
	return PINFOLD_ANSWER_PENDING;
}

static bool needs_seal(const struct pinfold_record *record)
{
	return record->cause == PINFOLD_CAUSE_GUARD &&
	       (record->op == PINFOLD_OP_RENAME || record->op == PINFOLD_OP_LINK);
}

enum pinfold_answer pinfold_question_collect(struct pinfold_questions *questions,
					     struct pinfold_question *question,
					     const struct inode *sealed)
{
	question->seen = jiffies;
	question->awaited = true;
	question->restart = question->answer != PINFOLD_ANSWER_PENDING;
	if (has_lapsed(question))
		return PINFOLD_ANSWER_LATE;
	if (question->answer == PINFOLD_ANSWER_PENDING)
		return pinfold_listener_alive(&questions->supervisor) ? PINFOLD_ANSWER_PENDING :
									PINFOLD_ANSWER_NONE;

	/* A yes holds only for the sealed inode, whose content the supervisor has checked. */
	if (question->answer == PINFOLD_ANSWER_YES && needs_seal(&question->record) &&
	    (!sealed || sealed != question->sealed)) {
		/* link() may have looked its source up just before the supervisor replaced it. */
		if (question->looked_again)
			return PINFOLD_ANSWER_NO;
		question->looked_again = true;
		return PINFOLD_ANSWER_PENDING;
	}
	return question->answer;
}

/* With O_EXCL, the restarted call fails before it reaches any hook if the file exists by then. */
static bool is_stale_creation(const struct pinfold_question *question)
{
	return question->record.op == PINFOLD_OP_CREATE && pinfold_question_is_abandoned(question);
}

bool pinfold_question_asks(const struct pinfold_question *question,
			   const struct pinfold_record *record)
{
	const struct pinfold_record *a = &question->record, *b = record;

	return a->op == b->op && a->cause == b->cause && a->flags == b->flags &&
	       a->detail == b->detail && a->peer == b->peer && a->port == b->port &&
	       !memcmp(a->address, b->address, sizeof(a->address)) && a->size == b->size &&
	       a->exe_len == b->exe_len && a->target_len == b->target_len &&
	       a->source_len == b->source_len && !memcmp(a + 1, b + 1, a->size - sizeof(*a));
}

struct pinfold_question *pinfold_question_find_own(struct pinfold_questions *questions,
						   const struct pinfold_record *record)
{
	struct pinfold_question *question, *found = NULL;

	list_for_each_entry(question, &questions->list, node) {
		if (question->thread != current->pid)
			continue;
		question->awaited = false;
		if (!found && question->progress == PINFOLD_PROGRESS_ASKING &&
		    !is_stale_creation(question) && pinfold_question_asks(question, record))
			found = question;
	}
	return found;
}

enum pinfold_answer pinfold_question_ask(struct pinfold_questions *questions,
					 const struct pinfold_record *record,
					 const struct inode *sealed, char **reason)
{
	enum pinfold_answer answer;
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	question = pinfold_question_find_own(questions, record);
	answer = question ? pinfold_question_collect(questions, question, sealed) :
			    pinfold_question_post(questions, record);
	if (question && answer != PINFOLD_ANSWER_PENDING) {
		swap(*reason, question->reason);
		pinfold_question_drop(questions, question);
	}
	spin_unlock(&questions->lock);
	return answer;
}

static struct pinfold_question *take_awaited(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	lockdep_assert_held(&questions->lock);
	list_for_each_entry(question, &questions->list, node) {
		if (question->thread == current->pid && question->awaited) {
			question->awaited = false;
			return question;
		}
	}
	return NULL;
}

void pinfold_question_wait(struct pinfold_questions *questions, u64 label_id)
{
	struct pinfold_question *question;
	bool is_new;

	spin_lock(&questions->lock);
	question = take_awaited(questions);
	is_new = question && !question->announced;
	if (question) {
		question->announced = true;
		question->sleeper = current;
	}
	spin_unlock(&questions->lock);
	if (!question)
		return;

	if (is_new)
		pinfold_listener_wake(&questions->supervisor, label_id);
	pinfold_listener_sleep(&questions->supervisor, &question->restart, question->deadline);

	spin_lock(&questions->lock);
	question->sleeper = NULL;
	question->seen = jiffies;
	if (fatal_signal_pending(current))
		question->thread = 0;
	spin_unlock(&questions->lock);
}

void pinfold_question_withdraw(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	question = take_awaited(questions);
	if (question)
		question->thread = 0;
	spin_unlock(&questions->lock);
}

void pinfold_question_forget_creation(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		if (question->thread == current->pid &&
		    question->progress == PINFOLD_PROGRESS_ASKING &&
		    question->record.op == PINFOLD_OP_CREATE)
			question->thread = 0;
	spin_unlock(&questions->lock);
}

static void wake(struct pinfold_question *question)
{
	WRITE_ONCE(question->restart, true);
	if (question->sleeper)
		wake_up_process(question->sleeper);
}

void pinfold_questions_wake_all(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		wake(question);
	spin_unlock(&questions->lock);
}

size_t pinfold_questions_fetch(struct pinfold_questions *questions, void *batch, size_t size,
			       bool label_ended)
{
	struct pinfold_question *question;
	size_t done;

	spin_lock(&questions->lock);
	done = pinfold_burst_fetch(&questions->burst, batch, size, label_ended);
	list_for_each_entry(question, &questions->list, node) {
		if (pinfold_burst_holds_up(&questions->burst))
			break;
		if (question->fetched || !question->thread || done + question->record.size > size)
			continue;
		memcpy(batch + done, (void *)question + offsetof(struct pinfold_question, record),
		       question->record.size);
		done += question->record.size;
		question->fetched = true;
	}
	spin_unlock(&questions->lock);
	return done;
}

struct pinfold_question *pinfold_question_find_open(struct pinfold_questions *questions, u64 id)
{
	struct pinfold_question *question;

	lockdep_assert_held(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		if (question->record.seq == id && question->answer == PINFOLD_ANSWER_PENDING &&
		    !has_lapsed(question))
			return question;
	return NULL;
}

int pinfold_question_set_sealed(struct pinfold_questions *questions, u64 id,
				const struct inode *inode)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	/* If this inode reuses the address of a deleted one, it must not inherit that one's yes. */
	list_for_each_entry(question, &questions->list, node)
		if (question->sealed == inode)
			question->sealed = NULL;
	question = pinfold_question_find_open(questions, id);
	if (question)
		question->sealed = inode;
	spin_unlock(&questions->lock);
	return question ? 0 : -ENOENT;
}

int pinfold_question_answer(struct pinfold_questions *questions, u64 id, bool yes, char *reason)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	question = pinfold_question_find_open(questions, id);
	if (question) {
		question->answer = yes ? PINFOLD_ANSWER_YES : PINFOLD_ANSWER_NO;
		swap(question->reason, reason);
		wake(question);
	}
	spin_unlock(&questions->lock);
	kfree(reason);
	return question ? 0 : -ENOENT;
}

void pinfold_questions_init(struct pinfold_questions *questions, struct pinfold_quota *quota)
{
	spin_lock_init(&questions->lock);
	spin_lock_init(&questions->supervisor.lock);
	INIT_LIST_HEAD(&questions->list);
	pinfold_burst_init(&questions->burst, &questions->lock, &questions->supervisor, quota);
	questions->quota = quota;
}

void pinfold_questions_destroy(struct pinfold_questions *questions)
{
	struct pinfold_question *question, *next;

	spin_lock(&questions->lock);
	list_for_each_entry_safe(question, next, &questions->list, node)
		pinfold_question_drop(questions, question);
	pinfold_burst_destroy(&questions->burst);
	spin_unlock(&questions->lock);
	pinfold_listener_clear(&questions->supervisor);
}
