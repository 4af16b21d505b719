/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A label's open questions to its supervisor.
 *
 * A hook can't sleep, and its caller holds locks. So the hook only posts the question and
 * fails the system call with a restart. The thread sleeps on its way out of the kernel (see
 * wait.c), and its restarted call collects the answer. A question is therefore identified
 * by its thread and by what it asks.
 */
#ifndef PINFOLD_QUESTION_H
#define PINFOLD_QUESTION_H

#include <linux/list.h>
#include <uapi/pinfold.h>

#include "answer.h"
#include "burst.h"
#include "listener.h"
#include "quota.h"

struct inode;

struct pinfold_questions {
	spinlock_t lock; /* guards the next five, and the questions; task context only */
	struct list_head list;
	unsigned int count;
	unsigned int keep_count; /* those in keep_question.h, which are not in @count */
	u64 last_id;
	struct pinfold_burst burst;
	struct pinfold_listener supervisor;
	struct pinfold_quota *quota;
};

void pinfold_questions_init(struct pinfold_questions *questions, struct pinfold_quota *quota);
void pinfold_questions_destroy(struct pinfold_questions *questions);

/*
 * Posts @record as the current thread's question, or collects the answer if it has asked
 * that already. @sealed is the source of a link or rename if this label has sealed it, or
 * else NULL. The caller frees *@reason, which may stay NULL.
 */
enum pinfold_answer pinfold_question_ask(struct pinfold_questions *questions,
					 const struct pinfold_record *record,
					 const struct inode *sealed, char **reason);

/*
 * After PINFOLD_ANSWER_PENDING, with no lock held: tells the supervisor about the question,
 * and sleeps until there is a reason to restart the call.
 */
void pinfold_question_wait(struct pinfold_questions *questions, u64 label_id);

/* In place of the wait, if the call went on in spite of the hook's error and won't restart. */
void pinfold_question_withdraw(struct pinfold_questions *questions);

/*
 * Says that the current thread's call has found the file that it may have asked to
 * create. Its next call then asks afresh. The supervisor can still answer.
 */
void pinfold_question_forget_creation(struct pinfold_questions *questions);

/* Restarts every waiting call, because it may now be judged differently. */
void pinfold_questions_wake_all(struct pinfold_questions *questions);

/* Copies out a burst's notices and then the questions that are new, and returns their bytes. */
size_t pinfold_questions_fetch(struct pinfold_questions *questions, void *batch, size_t size,
			       bool label_ended);
/* Names the sealed inode that a yes to question @id will hold for. */
int pinfold_question_set_sealed(struct pinfold_questions *questions, u64 id,
				const struct inode *inode);
/* Takes over @reason. */
int pinfold_question_answer(struct pinfold_questions *questions, u64 id, bool yes, char *reason);

#endif
