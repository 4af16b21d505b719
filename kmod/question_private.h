/* SPDX-License-Identifier: GPL-2.0-only */
/* What question.c shares with keep_question.c. All of it needs the lock of the questions. */
#ifndef PINFOLD_QUESTION_PRIVATE_H
#define PINFOLD_QUESTION_PRIVATE_H

#include <linux/jiffies.h>
#include <linux/ktime.h>
#include <uapi/pinfold.h>

#include "answer.h"

struct dentry;
struct file;
struct inode;
struct pinfold_questions;

/* An answer's siblings lapse when none has been deleted for this long. */
#define PINFOLD_SIBLING_TIME (HZ / 20)

/* Only a question about keeping gets past the first. */
enum pinfold_progress {
	PINFOLD_PROGRESS_ASKING,
	PINFOLD_PROGRESS_RUNNING, /* its yes was collected, and the call hasn't ended */
	PINFOLD_PROGRESS_FINISHED, /* it stays only for its siblings */
};

struct pinfold_question {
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
	bool bursts; /* its yes adds its folder to the burst */
	const struct inode *sealed; /* only compared */
	char *reason;
	enum pinfold_progress progress;
	struct file *marker; /* counted, or NULL; see pinfold_keep_question_set_marker() */
	const struct dentry *creates; /* only compared; see pinfold_keep_question_reserve() */
	void *reserve;
	u64 *siblings; /* or NULL; at most one question in the list has any */
	size_t sibling_count;
	struct pinfold_record record;
	char strings[];
};

static inline bool pinfold_record_is_about_keeping(const struct pinfold_record *record)
{
	return record->cause == PINFOLD_CAUSE_UNKEPT;
}

bool pinfold_question_asks(const struct pinfold_question *question,
			   const struct pinfold_record *record);
bool pinfold_question_is_abandoned(const struct pinfold_question *question);

/* Finds the current thread's question about @record, and unmarks its others as awaited. */
struct pinfold_question *pinfold_question_find_own(struct pinfold_questions *questions,
						   const struct pinfold_record *record);
/* Finds a question that can still be answered. */
struct pinfold_question *pinfold_question_find_open(struct pinfold_questions *questions, u64 id);

enum pinfold_answer pinfold_question_post(struct pinfold_questions *questions,
					  const struct pinfold_record *record);
/* Returns the answer so far, and leaves the question in the list. */
enum pinfold_answer pinfold_question_collect(struct pinfold_questions *questions,
					     struct pinfold_question *question,
					     const struct inode *sealed);
void pinfold_question_drop(struct pinfold_questions *questions, struct pinfold_question *question);

#endif
