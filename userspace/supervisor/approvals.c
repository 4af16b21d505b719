// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor/approvals.h"

#include <event2/event.h>
#include <sys/param.h>

#include "rules/op.h"
#include "supervisor/grants.h"
#include "supervisor/notify.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

/* Just short of the kernel's patience, so that the record has a reason. */
#define WAIT_SECONDS (PINFOLD_APPROVAL_SECONDS - 2)

/* These keep a label from burying the user. */
#define PROMPTS_MAX 8
#define REFUSALS_MAX 10 /* within REST_MS */
#define REST_MS (5 * 60 * 1000)
#define NOTIFY_MS 10000

#define SAID_NO "the user said no"
#define NO_ANSWER "the user didn't answer"

/* A call that the kernel holds, or a connection that the proxy holds. */
struct waiter {
	uint64_t question;
	bool proxied;
};

struct prompt {
	struct pinfold_approvals *approvals;
	unsigned long id;
	char *who; /* asked first */
	char *access; /* tells it from any other */
	struct pinfold_grant_spec grants[2]; /* a rename may be closed at both ends */
	size_t grant_count;
	struct waiter *waiters;
	size_t waiter_count;
	uint64_t opened;
	struct event *lapse;
};

struct refusal {
	char *access;
	uint64_t time;
	bool spoken; /* holds for the run; silence holds for REST_MS */
};

struct pinfold_approvals {
	struct pinfold_run *run;
	struct prompt *prompts[PROMPTS_MAX];
	size_t count;
	unsigned long last_id;
	struct refusal *refusals;
	size_t refusal_count;
	uint64_t notified;
};

static void free_prompt(struct prompt *prompt)
{
	for (size_t i = 0; i < prompt->grant_count; i++)
		free((char *)prompt->grants[i].target);
	if (prompt->lapse)
		event_free(prompt->lapse);
	free(prompt->waiters);
	free(prompt->access);
	free(prompt->who);
	free(prompt);
}

PINFOLD_DEFINE_CLEANUP(struct prompt *, free_prompt)

static void release(struct pinfold_run *run, struct waiter waiter, bool yes, const char *reason)
{
	struct pinfold_error lapsed;

	if (waiter.proxied)
		pinfold_egress_resume(&run->egress, waiter.question, yes, reason);
	else
		pinfold_kernel_answer(run->kernel, run->label.id, waiter.question,
				      yes ? PINFOLD_VERDICT_ALLOW : PINFOLD_VERDICT_DENY, reason,
				      &lapsed);
}

static void settle(struct prompt *prompt, bool yes, const char *reason)
{
	struct pinfold_approvals *approvals = prompt->approvals;
	size_t kept = 0;

	for (size_t i = 0; i < approvals->count; i++)
		if (approvals->prompts[i] != prompt)
			approvals->prompts[kept++] = approvals->prompts[i];
	approvals->count = kept;
	for (size_t i = 0; i < prompt->waiter_count; i++)
		release(approvals->run, prompt->waiters[i], yes, reason);
	free_prompt(prompt);
}

static void refuse(struct prompt *prompt, bool spoken)
{
	struct pinfold_approvals *approvals = prompt->approvals;

	*pinfold_append(approvals->refusals, approvals->refusal_count) =
		(struct refusal){ pinfold_take(prompt->access), pinfold_clock_ms(), spoken };
	settle(prompt, false, spoken ? SAID_NO : NO_ANSWER);
}

static void on_lapse(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *prompt)
{
	refuse(prompt, false);
}

/* Why there is to be no new prompt for @access, or NULL. */
static const char *reason_not_to_ask(const struct pinfold_approvals *approvals, const char *access)
{
	uint64_t now = pinfold_clock_ms();
	size_t recent = 0;

	for (size_t i = 0; i < approvals->refusal_count; i++) {
		const struct refusal *refusal = &approvals->refusals[i];
		bool fresh = now - refusal->time < REST_MS;

		if ((fresh || refusal->spoken) && !strcmp(refusal->access, access))
			return refusal->spoken ? SAID_NO : NO_ANSWER;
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

static void open_prompt(struct pinfold_approvals *approvals, struct prompt *prompt)
{
	prompt->approvals = approvals;
	prompt->id = ++approvals->last_id;
	prompt->opened = pinfold_clock_ms();
	prompt->lapse = pinfold_must(evtimer_new(approvals->run->loop, on_lapse, prompt));
	event_add(prompt->lapse, &(struct timeval){ .tv_sec = WAIT_SECONDS });
	if (!approvals->count || prompt->opened - approvals->notified >= NOTIFY_MS) {
		approvals->notified = prompt->opened;
		pinfold_notify_waiting(approvals->run->label.name);
	}
	approvals->prompts[approvals->count++] = prompt;
}

/* Takes over @new. */
static void submit(struct pinfold_approvals *approvals, struct prompt *new, struct waiter waiter)
{
	struct prompt *unused __cleanup(free_promptp) = new;
	struct pinfold_run *run = approvals->run;
	const char *reason;

	for (size_t i = 0; i < approvals->count; i++) {
		struct prompt *prompt = approvals->prompts[i];

		if (!strcmp(prompt->access, new->access)) {
			*pinfold_append(prompt->waiters, prompt->waiter_count) = waiter;
			return;
		}
	}
	reason = reason_not_to_ask(approvals, new->access);
	if (reason) {
		release(run, waiter, false, reason);
		return;
	}
	*pinfold_append(new->waiters, new->waiter_count) = waiter;
	open_prompt(approvals, pinfold_take(unused));
}

static struct prompt *host_prompt(const char *host)
{
	struct prompt *prompt = pinfold_alloc(1, sizeof(*prompt));

	prompt->access = pinfold_format("connect %s", host);
	prompt->grants[prompt->grant_count++] = (struct pinfold_grant_spec){ PINFOLD_GRANT_HOST,
									     pinfold_strdup(host) };
	return prompt;
}

static void ask_for_proxy(void *approvals, const struct pinfold_proxy_question *question)
{
	struct prompt *prompt = host_prompt(question->target);

	prompt->who = describe_caller(question->exe, question->pid);
	submit(approvals, prompt, (struct waiter){ question->id, .proxied = true });
}

static void add_word(struct pinfold_buffer *out, const char *before, const char *word)
{
	char *quoted __free = pinfold_text_quote(word);

	pinfold_buffer_printf(out, "%s%s", before, quoted);
}

/* Adds the grant that @path lacks, if any. False if the user is not to be asked for it. */
static bool add_path(const struct pinfold_run *run, struct prompt *prompt,
		     const struct pinfold_record *record, const char *path)
{
	bool changes = pinfold_op_is_change(record->op);
	bool folder = record->flags & PINFOLD_RECORD_DIRECTORY && !pinfold_text_ends(path, "/");
	char *name __free = pinfold_format("%s%s", path, folder ? "/" : "");
	struct pinfold_grant_spec grant = { changes ? PINFOLD_GRANT_WRITE : PINFOLD_GRANT_READ,
					    name };
	struct pinfold_error err;

	/* Beneath no anchor, nobody knows which rules are meant for it. */
	if (path[0] != '/' || pinfold_grants_vet(run->grants, &grant, &err))
		return false;
	if (pinfold_grants_cover(run->grants, &grant))
		return true;
	if (pinfold_rulebook_explain(&run->setup.generation.book, record->op, record->cause, name)
		    .quiet)
		return false;
	grant.target = pinfold_take(name);
	prompt->grants[prompt->grant_count++] = grant;
	return true;
}

static struct prompt *file_prompt(const struct pinfold_run *run,
				  const struct pinfold_event *question)
{
	struct prompt *prompt __cleanup(free_promptp) = pinfold_alloc(1, sizeof(*prompt));
	const struct pinfold_record *record = &question->record;
	struct pinfold_buffer access = {};

	if ((*question->source && !add_path(run, prompt, record, question->source)) ||
	    !add_path(run, prompt, record, question->target))
		return NULL;

	pinfold_buffer_puts(&access, pinfold_op_name(record->op));
	if (*question->source)
		add_word(&access, " ", question->source);
	add_word(&access, *question->source ? " -> " : " ", question->target);
	if (record->op == PINFOLD_OP_SYMLINK)
		add_word(&access, " -> ", question->text);
	prompt->access = pinfold_buffer_take(&access);
	return pinfold_take(prompt);
}

void pinfold_approvals_ask(struct pinfold_approvals *approvals,
			   const struct pinfold_event *question)
{
	const struct pinfold_record *record = &question->record;
	const struct waiter waiter = { .question = record->seq };
	char endpoint[PINFOLD_ENDPOINT_MAX];
	struct prompt *prompt = NULL;

	if (!(record->flags & PINFOLD_RECORD_QUIET))
		prompt = record->op == PINFOLD_OP_CONNECT ?
				 host_prompt(pinfold_record_endpoint(record, endpoint)) :
				 file_prompt(approvals->run, question);
	if (!prompt) {
		release(approvals->run, waiter, false, NULL);
	} else if (!prompt->grant_count) {
		/* Granted since it was asked: the call's next try goes by the new table. */
		free_prompt(prompt);
	} else {
		prompt->who = describe_caller(question->exe, record->pid);
		submit(approvals, prompt, waiter);
	}
}

static json_t *describe(const struct prompt *prompt)
{
	uint64_t waited = MIN((pinfold_clock_ms() - prompt->opened) / 1000, WAIT_SECONDS);
	struct pinfold_buffer flags __buffer = {};

	for (size_t i = 0; i < prompt->grant_count; i++) {
		pinfold_buffer_printf(&flags, "%s--%s", i ? " " : "",
				      pinfold_grant_name(prompt->grants[i].kind));
		add_word(&flags, " ", prompt->grants[i].target);
	}
	return json_pack("{s:I, s:s, s:s, s:s, s:i, s:i}", "id", (json_int_t)prompt->id, "who",
			 prompt->who, "access", prompt->access, "grants",
			 pinfold_buffer_text(&flags), "calls", (int)prompt->waiter_count, "seconds",
			 (int)(WAIT_SECONDS - waited));
}

json_t *pinfold_approvals_list(const struct pinfold_approvals *approvals)
{
	json_t *list = json_array();

	for (size_t i = 0; i < approvals->count; i++)
		json_array_append_new(list, describe(approvals->prompts[i]));
	return list;
}

static bool is_granted(const struct prompt *prompt)
{
	for (size_t i = 0; i < prompt->grant_count; i++)
		if (!pinfold_grants_cover(prompt->approvals->run->grants, &prompt->grants[i]))
			return false;
	return true;
}

void pinfold_approvals_review(struct pinfold_approvals *approvals)
{
	for (size_t i = approvals->count; i--;)
		if (is_granted(approvals->prompts[i]))
			settle(approvals->prompts[i], true, "allowed while it waited");
}

int pinfold_approvals_answer(struct pinfold_approvals *approvals, unsigned long id,
			     enum pinfold_choice choice, struct pinfold_error *err)
{
	const struct pinfold_term term = { .save = choice == PINFOLD_CHOICE_ALWAYS };
	struct prompt *prompt = NULL;

	for (size_t i = 0; i < approvals->count; i++)
		if (approvals->prompts[i]->id == id)
			prompt = approvals->prompts[i];
	if (!prompt)
		return pinfold_error_set(err, "that request is no longer waiting");

	if (choice == PINFOLD_CHOICE_NO)
		refuse(prompt, true);
	else if (choice == PINFOLD_CHOICE_ONCE)
		settle(prompt, true, "approved once");
	else
		return pinfold_grants_add(approvals->run->grants, prompt->grants,
					  prompt->grant_count, term, err);
	return 0;
}

struct pinfold_approvals *pinfold_approvals_new(struct pinfold_run *run)
{
	struct pinfold_approvals *approvals = pinfold_alloc(1, sizeof(*approvals));

	approvals->run = run;
	run->egress.ask = run->options->ask ? ask_for_proxy : NULL;
	run->egress.asker = approvals;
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
