/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Fetches the kernel's questions, and routes each by its cause to the part that answers it. */
#ifndef PINFOLD_SUPERVISOR_QUESTIONS_H
#define PINFOLD_SUPERVISOR_QUESTIONS_H

#include "kernel/questions.h"
#include "kernel/record.h"

struct event_base;
struct pinfold_questions;

/* It must lead to one pinfold_kernel_answer(), now or later. @question lasts only for the call. */
typedef void pinfold_question_fn(void *data, const struct pinfold_event *question);

/* Before this, and once the supervisor is gone, the kernel answers every question with no. */
struct pinfold_questions *pinfold_questions_start(struct event_base *loop,
						  struct pinfold_kernel *kernel, uint64_t label_id,
						  struct pinfold_error *err);
void pinfold_questions_free(struct pinfold_questions *questions);

PINFOLD_DEFINE_CLEANUP(struct pinfold_questions *, pinfold_questions_free)

/* Sends the questions that have @cause to @take. A question with no route is denied. */
void pinfold_questions_route(struct pinfold_questions *questions, enum pinfold_cause cause,
			     pinfold_question_fn *take, void *data);

typedef void pinfold_unfinished_fn(void *data, const struct pinfold_unfinished *unfinished);

/* Has @take called with the list that comes with each fetch, before its questions are routed. */
void pinfold_questions_follow(struct pinfold_questions *questions, pinfold_unfinished_fn *take,
			      void *data);

/* Goes on as after a WAKE. Returns whether there was a question or a notice. */
bool pinfold_questions_poll(struct pinfold_questions *questions);
/* The same, but takes all that the kernel has now, without the event loop. */
void pinfold_questions_drain(struct pinfold_questions *questions);

#endif
