// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/supervisor.h"

#include <event2/event.h>
#include <sys/wait.h>

#include "kernel/questions.h"
#include "summary/summary.h"
#include "supervisor/denial_file.h"
#include "supervisor/desktop.h"
#include "supervisor/egress.h"
#include "supervisor/freeze_notice.h"
#include "supervisor/guards.h"
#include "supervisor/held_guard.h"
#include "supervisor/keeping.h"
#include "supervisor/new_mounts.h"
#include "supervisor/questions.h"
#include "supervisor/requests.h"
#include "supervisor/request_socket.h"
#include "supervisor/signals.h"
#include "util/alloc.h"

struct pinfold_supervisor {
	struct pinfold_supervisor_config config;
	struct event_base *loop;
	struct pinfold_egress egress;
	struct pinfold_publisher publisher;
	struct pinfold_grants *grants;
	struct pinfold_approvals *approvals;
	struct pinfold_requests requests;
	struct pinfold_request_socket *server;
	struct event *login_timer;

	/* These are set by pinfold_supervisor_start(). */
	const struct pinfold_control_label *label;
	const struct pinfold_command_process *command;
	struct pinfold_extract *extract;
	struct pinfold_kernel *kernel;
	struct pinfold_job_control job;
	struct pinfold_signals *signals;
	struct pinfold_new_mounts *new_mounts;
	struct pinfold_freeze_notice *freeze_notice;
	struct pinfold_denial_file *denial_file;
	struct pinfold_questions *questions;
	struct pinfold_keeping *keeping;
	struct pinfold_checker checker;
	struct pinfold_guards *guards; /* set last, so that it stands for all of these */
};

static int get_label(void *data, struct pinfold_label_info *info, struct pinfold_error *err)
{
	struct pinfold_supervisor *supervisor = data;

	return pinfold_kernel_get(supervisor->kernel, supervisor->label->id, info, err);
}

static int update_label(void *data, const struct pinfold_control_policy *policy, json_t *about,
			struct pinfold_error *err)
{
	struct pinfold_supervisor *supervisor = data;

	return pinfold_control_update(supervisor->label->name, policy, about, err);
}

static void set_policy(void *data, const struct pinfold_policy *policy)
{
	struct pinfold_supervisor *supervisor = data;

	pinfold_egress_set_policy(&supervisor->egress, policy);
	pinfold_extract_follow_rules(supervisor->extract);
}

static const struct pinfold_publisher_ops publisher_ops = {
	.get = get_label,
	.update = update_label,
	.set_policy = set_policy,
};

static void resume(void *data, struct pinfold_waiter waiter, bool allow, const char *reason)
{
	struct pinfold_supervisor *supervisor = data;
	struct pinfold_error ignored; /* the waiter may have been killed, or timed out */

	if (waiter.proxied)
		pinfold_egress_resume(&supervisor->egress, waiter.question_id, allow, reason);
	else
		pinfold_kernel_answer(supervisor->kernel, supervisor->label->id, waiter.question_id,
				      allow ? PINFOLD_VERDICT_ALLOW : PINFOLD_VERDICT_DENY, reason,
				      &ignored);
}

static void notify(void *data)
{
	struct pinfold_supervisor *supervisor = data;

	pinfold_desktop_notify(supervisor->label->name);
}

static const struct pinfold_approvals_ops approvals_ops = { .resume = resume, .notify = notify };

static void on_proxy_question(void *approvals, const struct pinfold_proxy_question *question)
{
	pinfold_approvals_ask_proxied(approvals, question->id, question->target, question->exe,
				      question->pid);
}

static void on_closed_question(void *approvals, const struct pinfold_event *question)
{
	pinfold_approvals_ask(approvals, question);
}

static void on_guard_question(void *data, const struct pinfold_event *question)
{
	struct pinfold_supervisor *supervisor = data;

	pinfold_guards_answer(supervisor->guards, question);
	pinfold_keeping_wake(supervisor->keeping);
}

struct pinfold_supervisor *pinfold_supervisor_new(const struct pinfold_supervisor_config *config,
						  struct pinfold_error *err)
{
	struct event_base *loop = event_base_new();
	struct pinfold_supervisor *supervisor;

	if (!loop) {
		pinfold_error_errno(err, "can't make an event loop");
		return NULL;
	}
	supervisor = pinfold_alloc(1, sizeof(*supervisor));
	supervisor->config = *config;
	supervisor->loop = loop;
	supervisor->publisher = (struct pinfold_publisher){
		.context = config->context,
		.current = config->generation,
		.compile = { .ask = config->ask, .keep = true },
		.ops = &publisher_ops,
		.data = supervisor,
	};
	supervisor->grants = pinfold_grants_new(loop, &supervisor->publisher, config->options);
	supervisor->approvals = pinfold_approvals_new(loop, config->generation, supervisor->grants,
						      &approvals_ops, supervisor);
	supervisor->requests = (struct pinfold_requests){
		.context = config->context,
		.generation = config->generation,
		.grants = supervisor->grants,
		.approvals = supervisor->approvals,
		.lending = config->lending,
	};
	supervisor->egress.lending = config->lending;
	supervisor->egress.ask = config->ask ? on_proxy_question : NULL;
	supervisor->egress.asker = supervisor->approvals;

	supervisor->server = pinfold_request_socket_start(loop, pinfold_requests_serve,
							  &supervisor->requests, err);
	if (!supervisor->server || pinfold_egress_open(&supervisor->egress, err)) {
		pinfold_supervisor_stop(supervisor);
		pinfold_supervisor_free(supervisor);
		return NULL;
	}
	supervisor->publisher.compile.proxy_port = supervisor->egress.port;
	return supervisor;
}

const struct pinfold_compile_options *
pinfold_supervisor_compile_options(const struct pinfold_supervisor *supervisor)
{
	return &supervisor->publisher.compile;
}

const char *pinfold_supervisor_socket(const struct pinfold_supervisor *supervisor)
{
	return pinfold_request_socket_name(supervisor->server);
}

static struct pinfold_summary_input summary_input(const struct pinfold_supervisor *supervisor)
{
	return (struct pinfold_summary_input){
		.label_name = supervisor->label->name,
		.mode = supervisor->config.generation->policy.mode,
		.facts = &supervisor->config.context->facts,
		.preset_dir = supervisor->config.context->preset_dir,
		.project_policy = supervisor->config.context->project_policy,
		.book = &supervisor->config.generation->book,
		.rules = supervisor->keeping ? pinfold_keeping_rules(supervisor->keeping) : NULL,
		.keeper = supervisor->keeping ? pinfold_keeping_keeper(supervisor->keeping) : NULL,
	};
}

static void serve_label(void *data)
{
	struct pinfold_supervisor *supervisor = data;

	pinfold_questions_drain(supervisor->questions);
	pinfold_keeping_serve(supervisor->keeping);
}

/* Starts the parts that follow the command, its cgroup, the mounts and the log. */
static int start_following(struct pinfold_supervisor *supervisor,
			   struct pinfold_command_process *command, struct pinfold_error *err)
{
	const struct pinfold_summary_input input = summary_input(supervisor);
	const struct pinfold_control_label *label = supervisor->label;
	struct event_base *loop = supervisor->loop;

	supervisor->login_timer = pinfold_logins_start(supervisor->config.logins, loop);
	supervisor->job = (struct pinfold_job_control){ .label = label,
							.grants = supervisor->grants,
							.serve = serve_label,
							.data = supervisor };
	supervisor->signals = pinfold_signals_start(loop, command, &supervisor->job, err);
	if (!supervisor->signals)
		return -1;
	supervisor->freeze_notice = pinfold_freeze_notice_start(loop, label,
								&supervisor->job.left_stopped, err);
	if (!supervisor->freeze_notice)
		return -1;
	supervisor->new_mounts = pinfold_new_mounts_start(loop, supervisor->config.context->anchors,
							  label->name, err);
	if (!supervisor->new_mounts)
		return -1;
	supervisor->denial_file = pinfold_denial_file_start(loop, &input, supervisor->extract, err);
	return supervisor->denial_file ? 0 : -1;
}

/* Starts the parts that answer the kernel's questions. */
static int start_answering(struct pinfold_supervisor *supervisor, const char *command_line,
			   struct pinfold_error *err)
{
	const struct pinfold_supervisor_config *config = &supervisor->config;
	uint64_t label_id = supervisor->label->id;
	struct pinfold_held_guard held_guard = pinfold_held_guard_of(&supervisor->checker);

	supervisor->kernel = pinfold_kernel_open(err);
	if (!supervisor->kernel)
		return -1;
	supervisor->questions = pinfold_questions_start(supervisor->loop, supervisor->kernel,
							label_id, err);
	if (!supervisor->questions)
		return -1;
	supervisor->keeping = pinfold_keeping_start(&(struct pinfold_keeping_config){
		.loop = supervisor->loop,
		.kernel = supervisor->kernel,
		.questions = supervisor->questions,
		.label = supervisor->label,
		.context = config->context,
		.generation = config->generation,
		.grants = supervisor->grants,
		.command = command_line,
	});
	if (pinfold_checker_init(&supervisor->checker, config->context, config->generation,
				 config->secrets, err))
		return -1;
	supervisor->requests.holds = pinfold_keeping_holds(supervisor->keeping);
	pinfold_holds_start(supervisor->requests.holds, &held_guard);
	supervisor->guards = pinfold_guards_new(&(struct pinfold_guards_config){
		.loop = supervisor->loop,
		.kernel = supervisor->kernel,
		.label_id = label_id,
		.anchors = config->context->anchors,
		.checker = &supervisor->checker,
		.keeper = pinfold_keeping_keeper(supervisor->keeping),
		.holds = supervisor->requests.holds,
	});

	pinfold_questions_route(supervisor->questions, PINFOLD_CAUSE_GUARD, on_guard_question,
				supervisor);
	pinfold_questions_route(supervisor->questions, PINFOLD_CAUSE_CLOSED, on_closed_question,
				supervisor->approvals);
	return 0;
}

int pinfold_supervisor_start(struct pinfold_supervisor *supervisor,
			     const struct pinfold_control_label *label,
			     struct pinfold_command_process *command, const char *command_line,
			     struct pinfold_error *err)
{
	const struct pinfold_supervisor_config *config = &supervisor->config;

	supervisor->label = label;
	supervisor->command = command;
	supervisor->extract = pinfold_extract_new(label->name, &config->context->facts,
						  &config->generation->book);
	if (pinfold_egress_start(&supervisor->egress, supervisor->loop, label,
				 &supervisor->config.generation->policy, err))
		return -1;
	return start_answering(supervisor, command_line, err) ?:
		       start_following(supervisor, command, err);
}

static void record_exit(const struct pinfold_supervisor *supervisor)
{
	int status = supervisor->command->status;
	char *note __free = pinfold_format("{\"op\":\"exit\",\"%s\":%d}",
					   WIFEXITED(status) ? "status" : "signal",
					   WIFEXITED(status) ? WEXITSTATUS(status) :
							       WTERMSIG(status));

	pinfold_kernel_note(supervisor->kernel, supervisor->label->id, note, PINFOLD_VERDICT_ALLOW,
			    &(struct pinfold_error){});
}

int pinfold_supervisor_run(struct pinfold_supervisor *supervisor, struct pinfold_error *err)
{
	if (event_base_dispatch(supervisor->loop))
		return pinfold_error_errno(err, "the event loop failed");
	record_exit(supervisor);
	return 0;
}

/* The kernel tells which calls have ended only along with its questions. */
static void finish_holds(struct pinfold_supervisor *supervisor)
{
	pinfold_questions_poll(supervisor->questions);
	pinfold_holds_finish(supervisor->requests.holds);
}

void pinfold_supervisor_stop(struct pinfold_supervisor *supervisor)
{
	pinfold_request_socket_freep(&supervisor->server);
	pinfold_egress_release(&supervisor->egress);
	if (!supervisor->guards)
		return;
	pinfold_keeping_await_burst(supervisor->keeping);
	finish_holds(supervisor);
}

const char *pinfold_supervisor_conclude(const struct pinfold_supervisor *supervisor, bool discards)
{
	struct pinfold_summary_input input = summary_input(supervisor);
	struct pinfold_held_findings held __held_findings = {};
	struct pinfold_git_findings git __git_findings = {};

	if (supervisor->guards) {
		pinfold_holds_conclude(supervisor->requests.holds,
				       pinfold_git_guard_staged(supervisor->checker.git), &held);
		pinfold_git_guard_findings(supervisor->checker.git, &git);
	}
	if (input.keeper && pinfold_keeper_finish(input.keeper))
		input.versions = pinfold_keeper_folder(input.keeper);
	input.discards = discards;
	if (pinfold_summary_print(&input, supervisor->extract, &git, &held) &&
	    supervisor->config.notify)
		pinfold_desktop_tell_of_summary(supervisor->label->name);
	return input.versions;
}

void pinfold_supervisor_free(struct pinfold_supervisor *supervisor)
{
	if (supervisor->guards)
		pinfold_guards_free(supervisor->guards);
	if (supervisor->checker.git)
		pinfold_checker_release(&supervisor->checker);
	if (supervisor->login_timer)
		event_free(supervisor->login_timer);
	pinfold_keeping_freep(&supervisor->keeping);
	pinfold_questions_freep(&supervisor->questions);
	pinfold_denial_file_freep(&supervisor->denial_file);
	pinfold_extract_freep(&supervisor->extract);
	pinfold_new_mounts_freep(&supervisor->new_mounts);
	pinfold_freeze_notice_freep(&supervisor->freeze_notice);
	pinfold_signals_freep(&supervisor->signals);
	pinfold_approvals_free(supervisor->approvals);
	pinfold_grants_free(supervisor->grants);
	pinfold_kernel_closep(&supervisor->kernel);
	event_base_free(supervisor->loop);
	free(supervisor);
}
