// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bsearch.h>
#include <linux/file.h>
#include <linux/ktime.h>
#include <linux/slab.h>

#include "memory.h"
#include "question.h"

/* A thread that is neither waiting nor back in the hook for this long has moved on, or stopped. */
#define RESTART_TIME (2 * HZ)
/* An answer's siblings lapse when none has been deleted for this long. */
#define SIBLING_TIME (HZ / 20)

enum progress {
	ASKING,
	RUNNING, /* a yes to keeping was collected, and the call hasn't ended */
	FINISHED, /* it stays only for its siblings */
};

struct question {
	struct list_head node;
	pid_t thread; /* 0 once its call has ended without the answer */
	struct task_struct *sleeper; /* that thread, while it waits; the question stays meanwhile */
	unsigned long seen; /* when the thread was last in the hook or in its wait, in jiffies */
	ktime_t deadline;
	enum pinfold_answer answer;
	bool awaited; /* it is the one that its thread is about to wait for */
	bool restart; /* its thread has a reason to restart the call, and must not sleep */
	bool announced; /* with a WAKE; one is enough, however often signals restart the call */
	bool fetched;
	bool looked_again;
	const struct inode *sealed; /* only compared */
	char *reason;
	enum progress progress;
	struct file *marker; /* counted, or NULL; see pinfold_question_set_marker() */
	u64 *siblings;
	size_t sibling_count;
	struct pinfold_record record;
	char strings[];
};

static size_t question_size(const struct pinfold_record *record)
{
	return offsetof(struct question, record) + record->size;
}

static bool is_about_keeping(const struct pinfold_record *record)
{
	return record->cause == PINFOLD_CAUSE_UNKEPT;
}

static unsigned int *count_of(struct pinfold_questions *questions,
			      const struct pinfold_record *record)
{
	return is_about_keeping(record) ? &questions->keep_count : &questions->count;
}

static void drop(struct pinfold_questions *questions, struct question *question)
{
	lockdep_assert_held(&questions->lock);
	list_del(&question->node);
	--*count_of(questions, &question->record);
	pinfold_quota_refund(questions->quota, question_size(&question->record));
	if (question->marker)
		fput(question->marker);
	kfree(question->siblings);
	kfree(question->reason);
	kfree(question);
}

static bool has_lapsed(const struct question *question)
{
	return !ktime_before(ktime_get(), question->deadline);
}

static bool is_abandoned(const struct question *question)
{
	if (question->progress == FINISHED)
		return !question->siblings || time_after(jiffies, question->seen + SIBLING_TIME);
	return !question->sleeper && question->progress == ASKING &&
	       (!question->thread || time_after(jiffies, question->seen + RESTART_TIME));
}

static void drop_abandoned(struct pinfold_questions *questions)
{
	struct question *question, *next;

	list_for_each_entry_safe(question, next, &questions->list, node)
		if (is_abandoned(question))
			drop(questions, question);
}

static ktime_t deadline_for(const struct pinfold_record *record)
{
	bool guard = record->cause == PINFOLD_CAUSE_GUARD;

	/* A large file takes long to copy, and a label may be frozen for any time. */
	if (is_about_keeping(record))
		return KTIME_MAX;
	return ktime_get() +
	       (guard ? PINFOLD_GUARD_SECONDS : PINFOLD_APPROVAL_SECONDS) * NSEC_PER_SEC;
}

static enum pinfold_answer post(struct pinfold_questions *questions,
				const struct pinfold_record *record)
{
	unsigned int limit = is_about_keeping(record) ? PINFOLD_KEEP_QUESTIONS_MAX :
							PINFOLD_QUESTIONS_MAX;
	unsigned int *count = count_of(questions, record);
	struct question *question;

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

static enum pinfold_answer collect(struct pinfold_questions *questions, struct question *question,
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

/* With O_EXCL, the restarted call fails on the supervisor's draft before it reaches any hook. */
static bool is_stale_creation(const struct question *question)
{
	return question->record.op == PINFOLD_OP_CREATE && is_abandoned(question);
}

static bool asks_the_same(const struct pinfold_record *a, const struct pinfold_record *b)
{
	return a->op == b->op && a->cause == b->cause && a->flags == b->flags &&
	       a->detail == b->detail && a->port == b->port &&
	       !memcmp(a->address, b->address, sizeof(a->address)) && a->size == b->size &&
	       a->exe_len == b->exe_len && a->target_len == b->target_len &&
	       a->source_len == b->source_len && !memcmp(a + 1, b + 1, a->size - sizeof(*a));
}

/* Finds the current thread's question about @record, and unmarks its others as awaited. */
static struct question *find_own(struct pinfold_questions *questions,
				 const struct pinfold_record *record)
{
	struct question *question, *found = NULL;

	list_for_each_entry(question, &questions->list, node) {
		if (question->thread != current->pid)
			continue;
		question->awaited = false;
		if (!found && question->progress == ASKING && !is_stale_creation(question) &&
		    asks_the_same(&question->record, record))
			found = question;
	}
	return found;
}

enum pinfold_answer pinfold_question_ask(struct pinfold_questions *questions,
					 const struct pinfold_record *record,
					 const struct inode *sealed, char **reason)
{
	enum pinfold_answer answer;
	struct question *question;

	spin_lock(&questions->lock);
	question = find_own(questions, record);
	answer = question ? collect(questions, question, sealed) : post(questions, record);
	if (question && answer != PINFOLD_ANSWER_PENDING) {
		swap(*reason, question->reason);
		drop(questions, question);
	}
	spin_unlock(&questions->lock);
	return answer;
}

static const char *target_of(const struct pinfold_record *record)
{
	return (const char *)(record + 1) + record->exe_len;
}

static size_t folder_length(const struct pinfold_record *record)
{
	size_t length = record->target_len;

	while (length && target_of(record)[length - 1] != '/')
		length--;
	return length;
}

static int compare_inodes(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static bool deletes_sibling(const struct question *question, const struct pinfold_record *record)
{
	const struct pinfold_record *first = &question->record;

	return question->siblings && !is_abandoned(question) && record->op == PINFOLD_OP_DELETE &&
	       record->parent_inode == first->parent_inode &&
	       folder_length(record) == folder_length(first) &&
	       !memcmp(target_of(record), target_of(first), folder_length(first)) &&
	       bsearch(&record->inode, question->siblings, question->sibling_count, sizeof(u64),
		       compare_inodes);
}

/* Returns PINFOLD_ANSWER_PENDING unless an answer that was given already decides @record. */
static enum pinfold_answer reuse_answer(struct pinfold_questions *questions,
					const struct pinfold_record *record)
{
	struct question *question;

	list_for_each_entry(question, &questions->list, node) {
		const struct pinfold_record *first = &question->record;

		/* A call may reach two hooks. A restart from the second would never get past the first. */
		if (question->progress == RUNNING && question->thread == current->pid)
			return record->target_len == first->target_len &&
					       !memcmp(target_of(record), target_of(first),
						       first->target_len) ?
				       PINFOLD_ANSWER_YES :
				       PINFOLD_ANSWER_NONE;
		if (deletes_sibling(question, record)) {
			question->seen = jiffies;
			return PINFOLD_ANSWER_YES;
		}
	}
	return PINFOLD_ANSWER_PENDING;
}

/* Ends the answers that would make the supervisor put a new question off until they lapse. */
static void end_unused_answers(struct pinfold_questions *questions)
{
	struct question *question;

	list_for_each_entry(question, &questions->list, node) {
		kfree(question->siblings);
		question->siblings = NULL;
		if (question->thread == current->pid && is_about_keeping(&question->record))
			question->thread = 0;
	}
}

static enum pinfold_answer collect_keep(struct pinfold_questions *questions,
					struct question *question, char **reason)
{
	enum pinfold_answer answer = collect(questions, question, NULL);

	if (answer == PINFOLD_ANSWER_YES) {
		if (!question->marker)
			return PINFOLD_ANSWER_PENDING;
		fput(question->marker);
		question->marker = NULL;
		question->awaited = false;
		question->progress = RUNNING;
	} else if (answer != PINFOLD_ANSWER_PENDING) {
		swap(*reason, question->reason);
		drop(questions, question);
	}
	return answer;
}

enum pinfold_answer pinfold_question_ask_keep(struct pinfold_questions *questions,
					      const struct pinfold_record *record, char **reason)
{
	enum pinfold_answer answer;
	struct question *question;

	spin_lock(&questions->lock);
	question = find_own(questions, record);
	answer = question ? collect_keep(questions, question, reason) :
			    reuse_answer(questions, record);
	if (!question && answer == PINFOLD_ANSWER_PENDING) {
		end_unused_answers(questions);
		answer = post(questions, record);
	}
	spin_unlock(&questions->lock);
	return answer;
}

static bool needs_marker(const struct question *question)
{
	return question->thread == current->pid && is_about_keeping(&question->record) &&
	       question->answer == PINFOLD_ANSWER_YES && question->progress == ASKING &&
	       !question->marker;
}

void pinfold_question_set_marker(struct pinfold_questions *questions, struct file *marker)
{
	struct question *question;

	spin_lock(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		if (marker && needs_marker(question))
			swap(question->marker, marker);
	spin_unlock(&questions->lock);
	if (marker)
		fput(marker);
}

void pinfold_question_finish(struct pinfold_questions *questions)
{
	struct question *question;

	spin_lock(&questions->lock);
	list_for_each_entry(question, &questions->list, node) {
		if (question->thread == current->pid && question->progress == RUNNING) {
			question->progress = FINISHED;
			question->seen = jiffies;
		}
	}
	spin_unlock(&questions->lock);
}

static struct question *take_awaited(struct pinfold_questions *questions)
{
	struct question *question;

	lockdep_assert_held(&questions->lock);
	list_for_each_entry(question, &questions->list, node) {
		if (question->thread == current->pid && question->awaited) {
			question->awaited = false;
			return question;
		}
	}
	return NULL;
}

bool pinfold_question_wait(struct pinfold_questions *questions, u64 label_id)
{
	struct question *question;
	bool is_new, unmarked;

	spin_lock(&questions->lock);
	question = take_awaited(questions);
	is_new = question && !question->announced;
	if (question) {
		question->announced = true;
		question->sleeper = current;
	}
	spin_unlock(&questions->lock);
	if (!question)
		return false;

	if (is_new)
		pinfold_listener_wake(&questions->supervisor, label_id);
	pinfold_listener_sleep(&questions->supervisor, &question->restart, question->deadline);

	spin_lock(&questions->lock);
	question->sleeper = NULL;
	question->seen = jiffies;
	if (fatal_signal_pending(current))
		question->thread = 0;
	unmarked = needs_marker(question);
	spin_unlock(&questions->lock);
	return unmarked;
}

void pinfold_question_withdraw(struct pinfold_questions *questions)
{
	struct question *question;

	spin_lock(&questions->lock);
	question = take_awaited(questions);
	if (question)
		question->thread = 0;
	spin_unlock(&questions->lock);
}

void pinfold_question_forget_creation(struct pinfold_questions *questions)
{
	struct question *question;

	spin_lock(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		if (question->thread == current->pid && question->progress == ASKING &&
		    question->record.op == PINFOLD_OP_CREATE)
			question->thread = 0;
	spin_unlock(&questions->lock);
}

static void wake(struct question *question)
{
	WRITE_ONCE(question->restart, true);
	if (question->sleeper)
		wake_up_process(question->sleeper);
}

void pinfold_questions_wake_all(struct pinfold_questions *questions)
{
	struct question *question;

	spin_lock(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		wake(question);
	spin_unlock(&questions->lock);
}

size_t pinfold_questions_fetch(struct pinfold_questions *questions, void *batch, size_t size)
{
	struct question *question;
	size_t done = 0;

	spin_lock(&questions->lock);
	list_for_each_entry(question, &questions->list, node) {
		if (question->fetched || !question->thread || done + question->record.size > size)
			continue;
		memcpy(batch + done, (void *)question + offsetof(struct question, record),
		       question->record.size);
		done += question->record.size;
		question->fetched = true;
	}
	spin_unlock(&questions->lock);
	return done;
}

size_t pinfold_questions_list_unfinished(struct pinfold_questions *questions, void *ids)
{
	struct question *question, *next;
	size_t done = 0;

	spin_lock(&questions->lock);
	list_for_each_entry_safe(question, next, &questions->list, node) {
		if (!is_about_keeping(&question->record))
			continue;
		if (is_abandoned(question)) {
			drop(questions, question);
		} else if (question->answer == PINFOLD_ANSWER_YES) {
			memcpy(ids + done, &question->record.seq, sizeof(u64));
			done += sizeof(u64);
		}
	}
	spin_unlock(&questions->lock);
	return done;
}

static struct question *find_open(struct pinfold_questions *questions, u64 id)
{
	struct question *question;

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
	struct question *question;

	spin_lock(&questions->lock);
	/* If this inode reuses the address of a deleted one, it must not inherit that one's yes. */
	list_for_each_entry(question, &questions->list, node)
		if (question->sealed == inode)
			question->sealed = NULL;
	question = find_open(questions, id);
	if (question)
		question->sealed = inode;
	spin_unlock(&questions->lock);
	return question ? 0 : -ENOENT;
}

static void take_reply(struct question *question, struct pinfold_reply *reply)
{
	bool keeping = is_about_keeping(&question->record);

	if (reply->verdict != PINFOLD_VERDICT_ALLOW) {
		question->answer = PINFOLD_ANSWER_NO;
		/* With no thread, the restarted call doesn't find this question, and asks again. */
		if (keeping && reply->verdict == PINFOLD_VERDICT_WOULD_DENY)
			question->thread = 0;
	} else {
		question->answer = PINFOLD_ANSWER_YES;
		if (keeping) {
			swap(question->siblings, reply->siblings);
			question->sibling_count = reply->sibling_count;
			return;
		}
	}
	swap(question->reason, reply->reason);
}

int pinfold_question_answer(struct pinfold_questions *questions, u64 id,
			    struct pinfold_reply *reply)
{
	struct question *question;

	spin_lock(&questions->lock);
	question = find_open(questions, id);
	if (question) {
		take_reply(question, reply);
		wake(question);
	}
	spin_unlock(&questions->lock);
	return question ? 0 : -ENOENT;
}

void pinfold_questions_init(struct pinfold_questions *questions, struct pinfold_quota *quota)
{
	spin_lock_init(&questions->lock);
	spin_lock_init(&questions->supervisor.lock);
	INIT_LIST_HEAD(&questions->list);
	questions->quota = quota;
}

void pinfold_questions_destroy(struct pinfold_questions *questions)
{
	struct question *question, *next;

	spin_lock(&questions->lock);
	list_for_each_entry_safe(question, next, &questions->list, node)
		drop(questions, question);
	spin_unlock(&questions->lock);
	pinfold_listener_clear(&questions->supervisor);
}
