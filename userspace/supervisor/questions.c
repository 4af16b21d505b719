// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/questions.h"

#include <event2/event.h>

#include "supervisor/approvals.h"
#include "supervisor/guards.h"
#include "util/alloc.h"

struct pinfold_questions {
	struct pinfold_run *run;
	struct pinfold_batch batch; /* what is left of the last one fetched */
	struct pinfold_event question;
	struct event *wake;
	struct event *next;
};

/* One question a turn, so that a label that keeps asking can't hold up signals or the proxy. */
static void on_next(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	const struct timeval at_once = {};
	struct pinfold_questions *questions = data;
	struct pinfold_run *run = questions->run;
	struct pinfold_error err;

	if (!questions->batch.size &&
	    pinfold_kernel_questions(run->kernel, run->label.id, &questions->batch, &err))
		return;
	if (!pinfold_batch_next(&questions->batch, &questions->question)) {
		questions->batch.size = 0;
		return;
	}

	if (questions->question.record.cause == PINFOLD_CAUSE_GUARD)
		pinfold_guards_answer(run->guards, &questions->question);
	else
		pinfold_approvals_ask(run->approvals, &questions->question);
	event_add(questions->next, &at_once);
}

static void on_wake(evutil_socket_t fd, short what, void *data)
{
	struct pinfold_questions *questions = data;

	pinfold_kernel_wakes(questions->run->kernel, NULL, NULL);
	on_next(fd, what, data);
}

struct pinfold_questions *pinfold_questions_watch(struct pinfold_run *run,
						  struct pinfold_error *err)
{
	int fd = pinfold_kernel_supervise(run->kernel, run->label.id, err);
	struct pinfold_questions *questions __questions = NULL;

	if (fd < 0)
		return NULL;
	run->guards = pinfold_guards_new(run->loop, run->kernel, run->label.id, &run->setup.context,
					 &run->setup.generation, &run->secrets, err);
	if (!run->guards)
		return NULL;

	questions = pinfold_alloc(1, sizeof(*questions));
	questions->run = run;
	questions->next = pinfold_must(evtimer_new(run->loop, on_next, questions));
	questions->wake =
		pinfold_must(event_new(run->loop, fd, EV_READ | EV_PERSIST, on_wake, questions));
	if (event_add(questions->wake, NULL)) {
		pinfold_error_errno(err, "can't wait for the kernel's questions");
		return NULL;
	}
	return pinfold_take(questions);
}

void pinfold_questions_free(struct pinfold_questions *questions)
{
	event_free(questions->wake);
	event_free(questions->next);
	free(questions);
}
