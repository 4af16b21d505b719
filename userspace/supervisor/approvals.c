// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/approvals.h"

#include <event2/event.h>
#include <sys/param.h>

#include "supervisor/closed_access.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

/* Shorter than the kernel's own time-out, so that the denial is recorded with our reason. */
#define WAIT_SECONDS (PINFOLD_APPROVAL_SECONDS - 2)

/* These limits keep an agent from flooding the user with prompts. */
#define PROMPTS_MAX 8
#define REFUSALS_MAX 10 /* within RECENT_MS */
#define RECENT_MS (5 * 60 * 1000)
#define NOTIFY_MS 10000 /* between notifications, while prompts are waiting */

#define SAID_NO "the user said no"
#define NO_ANSWER "the user didn't answer"

struct prompt {
	struct pinfold_approvals *approvals;
	unsigned long id;
	char *who; /* the program that asked first */
	struct pinfold_closed_access access;
	struct pinfold_waiter *waiters;
	size_t waiter_count;
	uint64_t opened;
	struct event *timeout;
};

struct refusal {
	char *access;
	uint64_t time;
	bool said_no; /* this holds for the whole run, and a time-out only for RECENT_MS */
};

struct pinfold_approvals {
	struct event_base *loop;
	const struct pinfold_generation *generation;
	struct pinfold_grants *grants;
	const struct pinfold_approvals_ops *ops;
	void *data;

	struct prompt *prompts[PROMPTS_MAX];
	size_t count;
	unsigned long last_id;
	struct refusal *refusals;
	size_t refusal_count;
	uint64_t notified;
};

static void free_prompt(struct prompt *prompt)
{
	pinfold_closed_access_clear(&prompt->access);
	event_free(prompt->timeout);
	free(prompt->waiters);
	free(prompt->who);
	free(prompt);
}

static void settle(struct prompt *prompt, bool allow, const char *reason)
{
	struct pinfold_approvals *approvals = prompt->approvals;
	size_t kept = 0;

	for (size_t i = 0; i < approvals->count; i++)
		if (approvals->prompts[i] != prompt)
			approvals->prompts[kept++] = approvals->prompts[i];
	approvals->count = kept;
	for (size_t i = 0; i < prompt->waiter_count; i++)
		approvals->ops->resume(approvals->data, prompt->waiters[i], allow, reason);
	free_prompt(prompt);
}

static void refuse(struct prompt *prompt, bool said_no)
{
	struct pinfold_approvals *approvals = prompt->approvals;

	*pinfold_append(approvals->refusals, approvals->refusal_count) =
		(struct refusal){ pinfold_take(prompt->access.text), pinfold_clock_ms(), said_no };
	settle(prompt, false, said_no ? SAID_NO : NO_ANSWER);
}

static void on_timeout(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *prompt)
{
	refuse(prompt, false);
}

/* Returns why @access is denied without a prompt, or NULL if the user may be asked. */
static const char *reason_not_to_ask(const struct pinfold_approvals *approvals, const char *access)
{
	uint64_t now = pinfold_clock_ms();
	size_t recent = 0;

	for (size_t i = 0; i < approvals->refusal_count; i++) {
		const struct refusal *refusal = &approvals->refusals[i];
		bool fresh = now - refusal->time < RECENT_MS;

		if ((fresh || refusal->said_no) && !strcmp(refusal->access, access))
			return refusal->said_no ? SAID_NO : NO_ANSWER;
		recent += fresh;
	}
	if (approvals->count == PROMPTS_MAX || recent + approvals->count >= REFUSALS_MAX)
		return "the user has been asked too often";
	return NULL;
}

static char *describe_caller(const char *exe, pid_t pid)
{
	char *quoted __free = exe && *exe ? pinfold_text_quote(exe) : NULL;

	return quoted ? pinfold_format("%s (pid %d)", quoted, pid) : pinfold_strdup("a program");
}

/* Takes over the contents of @access. */
static struct prompt *open_prompt(struct pinfold_approvals *approvals,
				  struct pinfold_closed_access *access, const char *exe, pid_t pid)
{
	struct prompt *prompt = pinfold_alloc(1, sizeof(*prompt));

	*prompt = (struct prompt){
		.approvals = approvals,
		.id = ++approvals->last_id,
		.who = describe_caller(exe, pid),
		.access = *access,
		.opened = pinfold_clock_ms(),
		.timeout = pinfold_must(evtimer_new(approvals->loop, on_timeout, prompt)),
	};
	*access = (struct pinfold_closed_access){};
	event_add(prompt->timeout, &(struct timeval){ .tv_sec = WAIT_SECONDS });
	if (!approvals->count || prompt->opened - approvals->notified >= NOTIFY_MS) {
		approvals->notified = prompt->opened;
		approvals->ops->notify(approvals->data);
	}
	approvals->prompts[approvals->count++] = prompt;
	return prompt;
}

static void submit(struct pinfold_approvals *approvals, struct pinfold_closed_access *access,
		   struct pinfold_waiter waiter, const char *exe, pid_t pid)
{
	const char *reason = reason_not_to_ask(approvals, access->text);
	struct prompt *prompt = NULL;

	for (size_t i = 0; i < approvals->count; i++)
		if (!strcmp(approvals->prompts[i]->access.text, access->text))
			prompt = approvals->prompts[i];
	if (!prompt && reason) {
		approvals->ops->resume(approvals->data, waiter, false, reason);
		return;
	}
	if (!prompt)
		prompt = open_prompt(approvals, access, exe, pid);
	*pinfold_append(prompt->waiters, prompt->waiter_count) = waiter;
}

void pinfold_approvals_ask(struct pinfold_approvals *approvals,
			   const struct pinfold_event *question)
{
	const struct pinfold_waiter waiter = { .question_id = question->record.seq };
	struct pinfold_closed_access access __closed_access = {};

	/*
	 * If no grant is missing, the rules have changed since the question was posted. Answering
	 * no is still right: it restarts the call, which the kernel then judges by the new table.
	 */
	if (pinfold_closed_access_of_question(&access, approvals->generation, question) &&
	    access.grant_count)
		submit(approvals, &access, waiter, question->exe, question->record.pid);
	else
		approvals->ops->resume(approvals->data, waiter, false, NULL);
}

void pinfold_approvals_ask_proxied(struct pinfold_approvals *approvals, uint64_t question_id,
				   const char *host, const char *exe, pid_t pid)
{
	struct pinfold_closed_access access __closed_access = {};

	pinfold_closed_access_of_host(&access, host);
	submit(approvals, &access, (struct pinfold_waiter){ question_id, .proxied = true }, exe,
	       pid);
}

static json_t *describe(const struct prompt *prompt)
{
	uint64_t waited = MIN((pinfold_clock_ms() - prompt->opened) / 1000, WAIT_SECONDS);
	char *flags __free = pinfold_closed_access_flags(&prompt->access);

	return json_pack("{s:I, s:s, s:s, s:s, s:i, s:i}", "id", (json_int_t)prompt->id, "who",
			 prompt->who, "access", prompt->access.text, "grants", flags, "calls",
			 (int)prompt->waiter_count, "seconds", (int)(WAIT_SECONDS - waited));
}

json_t *pinfold_approvals_list(const struct pinfold_approvals *approvals)
{
	json_t *list = json_array();

	for (size_t i = 0; i < approvals->count; i++)
		json_array_append_new(list, describe(approvals->prompts[i]));
	return list;
}

void pinfold_approvals_review(struct pinfold_approvals *approvals)
{
	for (size_t i = approvals->count; i--;)
		if (pinfold_closed_access_is_granted(&approvals->prompts[i]->access,
						     approvals->generation))
			settle(approvals->prompts[i], true, "allowed while it waited");
}

static int grant(struct prompt *prompt, bool save, struct pinfold_error *err)
{
	struct pinfold_approvals *approvals = prompt->approvals;
	int result = pinfold_grants_add(approvals->grants, prompt->access.grants,
					prompt->access.grant_count,
					(struct pinfold_term){ .save = save }, err);

	/* A grant that couldn't be saved is an error, but it is in force. */
	pinfold_approvals_review(approvals);
	return result;
}

int pinfold_approvals_answer(struct pinfold_approvals *approvals, unsigned long prompt_id,
			     enum pinfold_choice choice, struct pinfold_error *err)
{
	struct prompt *prompt = NULL;

	for (size_t i = 0; i < approvals->count; i++)
		if (approvals->prompts[i]->id == prompt_id)
			prompt = approvals->prompts[i];
	if (!prompt)
		return pinfold_error_set(err, "that prompt is no longer waiting");

	if (choice == PINFOLD_CHOICE_NO)
		refuse(prompt, true);
	else if (choice == PINFOLD_CHOICE_ONCE)
		settle(prompt, true, "approved once");
	else
		return grant(prompt, choice == PINFOLD_CHOICE_ALWAYS, err);
	return 0;
}

struct pinfold_approvals *pinfold_approvals_new(struct event_base *loop,
						const struct pinfold_generation *generation,
						struct pinfold_grants *grants,
						const struct pinfold_approvals_ops *ops, void *data)
{
	struct pinfold_approvals *approvals = pinfold_alloc(1, sizeof(*approvals));

	*approvals = (struct pinfold_approvals){
		.loop = loop,
		.generation = generation,
		.grants = grants,
		.ops = ops,
		.data = data,
	};
	return approvals;
}

void pinfold_approvals_free(struct pinfold_approvals *approvals)
{
	while (approvals->count)
		free_prompt(approvals->prompts[--approvals->count]);
	while (approvals->refusal_count)
		free(approvals->refusals[--approvals->refusal_count].access);
	free(approvals->refusals);
	free(approvals);
}
