// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bsearch.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "attempt.h"
#include "keep_question.h"
#include "question_private.h"

static bool is_own(const struct pinfold_question *question, enum pinfold_progress progress)
{
	return question->thread == current->pid && question->progress == progress &&
	       pinfold_record_is_about_keeping(&question->record);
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

static bool deletes_sibling(const struct pinfold_question *question,
			    const struct pinfold_record *record)
{
	const struct pinfold_record *first = &question->record;

	return question->siblings && question->answer == PINFOLD_ANSWER_YES &&
	       !pinfold_question_is_abandoned(question) && record->op == PINFOLD_OP_DELETE &&
	       !record->detail && record->parent_inode == first->parent_inode &&
	       folder_length(record) == folder_length(first) &&
	       !memcmp(target_of(record), target_of(first), folder_length(first)) &&
	       bsearch(&record->inode, question->siblings, question->sibling_count, sizeof(u64),
		       compare_inodes);
}

/* Judges a second hook in a call that has collected the yes to @question. */
static enum pinfold_answer continue_call(const struct pinfold_question *question,
					 const struct pinfold_record *record, bool is_empty)
{
	const struct pinfold_record *first = &question->record;

	if (pinfold_question_asks(question, record))
		return PINFOLD_ANSWER_YES;
	/* A restart from here would never get past the first hook. */
	if (first->op != PINFOLD_OP_CREATE)
		return PINFOLD_ANSWER_NONE;
	/* The call opens the file that it has just made, or bind() takes its socket back. */
	if (is_empty && record->target_len == first->target_len &&
	    !memcmp(target_of(record), target_of(first), first->target_len))
		return PINFOLD_ANSWER_YES;
	/* open(O_CREAT) has found a file after all, and nobody has kept that. */
	return PINFOLD_ANSWER_PENDING;
}

/* Returns PINFOLD_ANSWER_PENDING unless an answer that was given already decides @record. */
static enum pinfold_answer reuse_answer(struct pinfold_questions *questions,
					const struct pinfold_record *record, bool is_empty)
{
	struct pinfold_question *question;

	list_for_each_entry(question, &questions->list, node) {
		if (is_own(question, PINFOLD_PROGRESS_RUNNING))
			return continue_call(question, record, is_empty);
		if (deletes_sibling(question, record)) {
			question->seen = jiffies;
			return PINFOLD_ANSWER_YES;
		}
	}
	return PINFOLD_ANSWER_PENDING;
}

static void end_siblings(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	lockdep_assert_held(&questions->lock);
	list_for_each_entry(question, &questions->list, node) {
		kfree(question->siblings);
		question->siblings = NULL;
	}
}

/* A yes that will never be collected would make the supervisor put other questions off. */
static void end_own_questions(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	lockdep_assert_held(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		if (is_own(question, PINFOLD_PROGRESS_ASKING))
			question->thread = 0;
}

static bool makes_name(const struct pinfold_record *record)
{
	return record->op == PINFOLD_OP_CREATE || record->op == PINFOLD_OP_MKDIR ||
	       record->op == PINFOLD_OP_SYMLINK;
}

/* Whether the call, or the supervisor's answer to it, may move or remove a name. */
static bool disturbs_burst(const struct pinfold_record *record)
{
	if (record->detail & ~(PINFOLD_CHANGE_CONTENT | PINFOLD_CHANGE_MODE))
		return true;
	return !makes_name(record) && record->op != PINFOLD_OP_WRITE &&
	       record->op != PINFOLD_OP_SETATTR;
}

static u64 burst_deadline(const struct pinfold_question *question)
{
	return question->record.time + PINFOLD_BURST_SECONDS * NSEC_PER_SEC;
}

static void end_burst(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	lockdep_assert_held(&questions->lock);
	pinfold_burst_end(&questions->burst);
	list_for_each_entry(question, &questions->list, node)
		question->bursts = false;
}

static enum pinfold_answer post(struct pinfold_questions *questions,
				const struct pinfold_record *record, const struct inode *target)
{
	end_siblings(questions);
	/* The supervisor must know that a file is new before it is asked to keep it. */
	if (disturbs_burst(record) ||
	    (target && pinfold_burst_has_notice(&questions->burst, target)))
		end_burst(questions);
	/*
	 * Unless the name is cached, open(O_CREAT) asks to create it before it finds the file. It
	 * may do so at each restart, and must still find the answer that it has been waiting for.
	 */
	if (record->op != PINFOLD_OP_CREATE)
		end_own_questions(questions);
	return pinfold_question_post(questions, record);
}

static enum pinfold_answer collect(struct pinfold_questions *questions,
				   struct pinfold_question *question, const struct dentry *target,
				   char **reason)
{
	enum pinfold_answer answer = pinfold_question_collect(questions, question, NULL);

	if (answer == PINFOLD_ANSWER_YES) {
		if (!question->marker)
			return PINFOLD_ANSWER_PENDING;
		/* fput() doesn't sleep. It only queues the release. */
		fput(question->marker);
		question->marker = NULL;
		question->awaited = false;
		question->progress = PINFOLD_PROGRESS_RUNNING;
		end_own_questions(questions);
		if (question->bursts)
			pinfold_burst_add_folder(&questions->burst, d_inode(target->d_parent),
						 burst_deadline(question));
		swap(*reason, question->reason);
	} else if (answer != PINFOLD_ANSWER_PENDING) {
		swap(*reason, question->reason);
		pinfold_question_drop(questions, question);
	}
	return answer;
}

enum pinfold_answer pinfold_keep_question_ask(struct pinfold_questions *questions,
					      const struct pinfold_record *record,
					      const struct pinfold_attempt *attempt, char **reason)
{
	const struct inode *target = d_inode(attempt->target);
	struct pinfold_question *question;
	enum pinfold_answer answer;

	spin_lock(&questions->lock);
	question = pinfold_question_find_own(questions, record);
	answer = question ? collect(questions, question, attempt->target, reason) :
			    reuse_answer(questions, record, target && !i_size_read(target));
	if (!question && answer == PINFOLD_ANSWER_PENDING) {
		if (attempt->may_burst &&
		    pinfold_burst_take(&questions->burst, record, attempt->target))
			answer = PINFOLD_ANSWER_YES;
		else
			answer = post(questions, record, target);
	}
	spin_unlock(&questions->lock);
	return answer;
}

static struct pinfold_question *find_unmarked(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	lockdep_assert_held(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		if (is_own(question, PINFOLD_PROGRESS_ASKING) &&
		    question->answer == PINFOLD_ANSWER_YES && !question->marker)
			return question;
	return NULL;
}

bool pinfold_keep_question_needs_marker(struct pinfold_questions *questions)
{
	bool found;

	spin_lock(&questions->lock);
	found = find_unmarked(questions);
	spin_unlock(&questions->lock);
	return found;
}

void pinfold_keep_question_set_marker(struct pinfold_questions *questions, struct file *marker)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	question = find_unmarked(questions);
	if (question)
		question->marker = marker;
	spin_unlock(&questions->lock);
	if (!question)
		fput(marker);
}

void pinfold_keep_question_finish(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	list_for_each_entry(question, &questions->list, node) {
		if (is_own(question, PINFOLD_PROGRESS_RUNNING)) {
			question->progress = PINFOLD_PROGRESS_FINISHED;
			question->seen = jiffies;
		}
	}
	spin_unlock(&questions->lock);
}

static struct pinfold_question *find_running(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	lockdep_assert_held(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		if (is_own(question, PINFOLD_PROGRESS_RUNNING))
			return question;
	return NULL;
}

bool pinfold_keep_question_reserve(struct pinfold_questions *questions, const struct dentry *dentry,
				   void *memory)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	question = find_running(questions);
	if (question) {
		kfree(question->reserve);
		question->reserve = memory;
		question->creates = dentry;
	}
	spin_unlock(&questions->lock);
	return question;
}

void *pinfold_keep_question_claim(struct pinfold_questions *questions, const struct dentry *dentry)
{
	struct pinfold_question *question;
	void *memory = NULL;

	spin_lock(&questions->lock);
	question = find_running(questions);
	if (question && question->creates == dentry)
		swap(memory, question->reserve);
	spin_unlock(&questions->lock);
	return memory;
}

static struct pinfold_question *find_open(struct pinfold_questions *questions, u64 id)
{
	struct pinfold_question *question = pinfold_question_find_open(questions, id);

	return question && pinfold_record_is_about_keeping(&question->record) ? question : NULL;
}

/* With no thread, the restarted call doesn't find this question. */
void pinfold_keep_question_repeat(struct pinfold_questions *questions, u64 id)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	question = find_open(questions, id);
	if (question)
		question->thread = 0;
	spin_unlock(&questions->lock);
}

void pinfold_keep_question_set_siblings(struct pinfold_questions *questions, u64 id, u64 *siblings,
					size_t count)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	question = find_open(questions, id);
	if (question) {
		/* They are not in the quota, so a label has only one set. */
		end_siblings(questions);
		swap(question->siblings, siblings);
		question->sibling_count = count;
	}
	spin_unlock(&questions->lock);
	kfree(siblings);
}

/* The supervisor looks at a call's paths after it has ended, so it counts until it is dropped. */
static bool has_disturbing_call(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	lockdep_assert_held(&questions->lock);
	list_for_each_entry(question, &questions->list, node)
		if (pinfold_record_is_about_keeping(&question->record) &&
		    disturbs_burst(&question->record))
			return true;
	return false;
}

void pinfold_keep_question_allow_burst(struct pinfold_questions *questions, u64 id)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	question = find_open(questions, id);
	if (question && makes_name(&question->record) && !has_disturbing_call(questions))
		question->bursts = pinfold_burst_begin(&questions->burst, burst_deadline(question));
	spin_unlock(&questions->lock);
}

void pinfold_keep_questions_repeat_all(struct pinfold_questions *questions)
{
	struct pinfold_question *question;

	spin_lock(&questions->lock);
	end_burst(questions);
	list_for_each_entry(question, &questions->list, node)
		if (pinfold_record_is_about_keeping(&question->record) &&
		    question->answer == PINFOLD_ANSWER_PENDING)
			question->thread = 0;
	spin_unlock(&questions->lock);
}

void pinfold_keep_questions_end_burst(struct pinfold_questions *questions)
{
	spin_lock(&questions->lock);
	end_burst(questions);
	spin_unlock(&questions->lock);
}

size_t pinfold_keep_questions_list_unfinished(struct pinfold_questions *questions, void *ids)
{
	struct pinfold_question *question, *next;
	const u64 burst = PINFOLD_UNFINISHED_BURST;
	size_t done = 0;

	spin_lock(&questions->lock);
	if (pinfold_burst_is_unfinished(&questions->burst)) {
		memcpy(ids, &burst, sizeof(burst));
		done = sizeof(burst);
	}
	list_for_each_entry_safe(question, next, &questions->list, node) {
		if (!pinfold_record_is_about_keeping(&question->record))
			continue;
		/* A yes that is left off the list must not be collected later. */
		if (pinfold_question_is_abandoned(question)) {
			pinfold_question_drop(questions, question);
		} else if (question->answer == PINFOLD_ANSWER_YES) {
			memcpy(ids + done, &question->record.seq, sizeof(u64));
			done += sizeof(u64);
		}
	}
	spin_unlock(&questions->lock);
	return done;
}
