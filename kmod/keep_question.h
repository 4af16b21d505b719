/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Questions about keeping (see keep.h). They are posted, awaited and answered as those in
 * question.h are, but have no deadline. And after a yes, one stays in the list until its call
 * has ended, so that the supervisor can tell when the file shows the label's change.
 */
#ifndef PINFOLD_KEEP_QUESTION_H
#define PINFOLD_KEEP_QUESTION_H

#include "question.h"

struct dentry;
struct file;
struct pinfold_attempt;

/* As pinfold_question_ask(), but an earlier answer may cover @attempt already. */
enum pinfold_answer pinfold_keep_question_ask(struct pinfold_questions *questions,
					      const struct pinfold_record *record,
					      const struct pinfold_attempt *attempt, char **reason);

/* Whether the current thread has a yes that it can't collect until it has set a marker. */
bool pinfold_keep_question_needs_marker(struct pinfold_questions *questions);

/*
 * Takes over @marker, a file whose release calls pinfold_keep_question_finish(). The hook drops
 * it as it collects the yes, so the release runs when that system call has ended.
 */
void pinfold_keep_question_set_marker(struct pinfold_questions *questions, struct file *marker);
void pinfold_keep_question_finish(struct pinfold_questions *questions);

/*
 * The first leaves @memory, which is from kmalloc(), with the current thread's running call. It
 * returns false if there is none. The second takes it back once that call creates @dentry.
 */
bool pinfold_keep_question_reserve(struct pinfold_questions *questions, const struct dentry *dentry,
				   void *memory);
void *pinfold_keep_question_claim(struct pinfold_questions *questions, const struct dentry *dentry);

/*
 * These come before the answer, and do nothing unless @id is open and about keeping. The first
 * makes the call ask afresh. The second takes over @siblings. See PINFOLD_CMD_ANSWER.
 */
void pinfold_keep_question_repeat(struct pinfold_questions *questions, u64 id);
void pinfold_keep_question_set_siblings(struct pinfold_questions *questions, u64 id, u64 *siblings,
					size_t count);
void pinfold_keep_question_allow_burst(struct pinfold_questions *questions, u64 id);

/* For a new supervisor, which would never answer what the earlier one had fetched. */
void pinfold_keep_questions_repeat_all(struct pinfold_questions *questions);

void pinfold_keep_questions_end_burst(struct pinfold_questions *questions);

/* Copies out the ids of PINFOLD_A_UNFINISHED, and returns their bytes. */
size_t pinfold_keep_questions_list_unfinished(struct pinfold_questions *questions, void *ids);

#endif
