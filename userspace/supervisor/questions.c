// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/questions.h"

#include <event2/event.h>

#include "util/alloc.h"

struct route {
	enum pinfold_cause cause;
	pinfold_question_fn *take;
	void *data;
};

struct pinfold_questions {
	struct pinfold_kernel *kernel;
	uint64_t label_id;
	struct route *routes;
	size_t route_count;
	struct pinfold_batch batch; /* the questions that were fetched but not yet routed */
	struct pinfold_event question;
	pinfold_unfinished_fn *follow; /* or NULL */
	void *follower;
	struct event *wake;
	struct event *next;
};

static void dispatch(struct pinfold_questions *questions, const struct pinfold_event *question)
{
	struct pinfold_error ignored;

	for (size_t i = 0; i < questions->route_count; i++) {
		const struct route *route = &questions->routes[i];

		if (route->cause == question->record.cause) {
			route->take(route->data, question);
			return;
		}
	}
	pinfold_kernel_answer(questions->kernel, questions->label_id, question->record.seq,
			      PINFOLD_VERDICT_DENY, NULL, &ignored);
}

static int fetch(struct pinfold_questions *questions)
{
	struct pinfold_unfinished unfinished;
	struct pinfold_error ignored;

	if (pinfold_kernel_questions(questions->kernel, questions->label_id, &questions->batch,
				     &unfinished, &ignored))
		return -1;
	if (questions->follow)
		questions->follow(questions->follower, &unfinished);
	return 0;
}

static bool is_notice(const struct pinfold_record *record)
{
	return record->cause == PINFOLD_CAUSE_UNKEPT && record->detail & PINFOLD_CHANGE_MADE;
}

/* Takes one question per turn of the loop, so that a flood of them can't starve other events. */
bool pinfold_questions_poll(struct pinfold_questions *questions)
{
	const struct timeval at_once = {};
	bool found = false;

	if (!questions->batch.size && fetch(questions))
		return false;
	while (pinfold_batch_next(&questions->batch, &questions->question)) {
		found = true;
		dispatch(questions, &questions->question);
		if (!is_notice(&questions->question.record))
			break;
	}
	if (found)
		event_add(questions->next, &at_once);
	else
		questions->batch.size = 0;
	return found;
}

/* The limit is for a label that goes on asking. */
void pinfold_questions_drain(struct pinfold_questions *questions)
{
	for (int turns = 0; turns < PINFOLD_NOTICES_MAX && pinfold_questions_poll(questions);
	     turns++)
		continue;
}

static void on_next(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *questions)
{
	pinfold_questions_poll(questions);
}

static void on_wake(evutil_socket_t fd, short what, void *data)
{
	struct pinfold_questions *questions = data;

	pinfold_kernel_wakes(questions->kernel, NULL, NULL);
	on_next(fd, what, data);
}

struct pinfold_questions *pinfold_questions_start(struct event_base *loop,
						  struct pinfold_kernel *kernel, uint64_t label_id,
						  struct pinfold_error *err)
{
	int fd = pinfold_kernel_supervise(kernel, label_id, err);
	struct pinfold_questions *questions __cleanup(pinfold_questions_freep) = NULL;

	if (fd < 0)
		return NULL;

	questions = pinfold_alloc(1, sizeof(*questions));
	questions->kernel = kernel;
	questions->label_id = label_id;
	questions->next = pinfold_must(evtimer_new(loop, on_next, questions));
	questions->wake =
		pinfold_must(event_new(loop, fd, EV_READ | EV_PERSIST, on_wake, questions));
	if (event_add(questions->wake, NULL)) {
		pinfold_error_errno(err, "can't wait for the kernel's questions");
		return NULL;
	}
	return pinfold_take(questions);
}

void pinfold_questions_route(struct pinfold_questions *questions, enum pinfold_cause cause,
			     pinfold_question_fn *take, void *data)
{
	*pinfold_append(questions->routes, questions->route_count) = (struct route){ cause, take,
										     data };
}

void pinfold_questions_follow(struct pinfold_questions *questions, pinfold_unfinished_fn *take,
			      void *data)
{
	questions->follow = take;
	questions->follower = data;
}

void pinfold_questions_free(struct pinfold_questions *questions)
{
	event_free(questions->wake);
	event_free(questions->next);
	free(questions->routes);
	free(questions);
}
