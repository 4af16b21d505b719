// SPDX-License-Identifier: GPL-2.0-only
#include "launch/run.h"

#include <event2/event.h>
#include <fcntl.h>

#include "detect/read.h"
#include "supervisor/approvals.h"
#include "supervisor/desk.h"
#include "launch/environment.h"
#include "supervisor/frozen.h"
#include "launch/state_files.h"
#include "supervisor/grants.h"
#include "supervisor/guards.h"
#include "supervisor/denial_file.h"
#include "supervisor/logins.h"
#include "supervisor/questions.h"
#include "supervisor/remount.h"
#include "supervisor/signals.h"
#include "summary/summary.h"
#include "launch/toolenv.h"
#include "survey/notices.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

/* A preset's arguments go before the user's, where they can't follow a subcommand's "--". */
static void build_argv(struct pinfold_run *run)
{
	const struct pinfold_settings *args = &run->setup.generation.policy.args;
	char **command = run->options->command;

	pinfold_strv_add(&run->argv, command[0]);
	for (size_t i = 0; i < args->count; i++) {
		char *argument;

		if (strcmp(args->items[i].name, basename((const char *)command[0])))
			continue;
		argument = pinfold_facts_substitute(&run->setup.context.facts,
						    args->items[i].value);
		if (argument)
			pinfold_strv_take(&run->argv, argument);
	}
	while (*++command)
		pinfold_strv_add(&run->argv, *command);
}

static int prepare(struct pinfold_run *run, struct pinfold_error *err)
{
	if (pinfold_setup_prepare(&run->setup, &run->options->setup, err))
		return -1;
	pinfold_notices_print(&run->setup, false);
	run->loop = event_base_new();
	if (!run->loop)
		return pinfold_error_errno(err, "can't make an event loop");

	run->desk = pinfold_desk_open(run, err);
	if (!run->desk)
		return -1;
	run->grants = pinfold_grants_new(run);
	run->approvals = pinfold_approvals_new(run);

	build_argv(run);
	if (pinfold_environment_build(run, err) || pinfold_egress_open(&run->egress, err) ||
	    pinfold_state_files_make(&run->setup, err))
		return -1;
	run->logins = pinfold_logins_watch(run, err);
	if (!run->logins)
		return -1;
	pinfold_toolenv_add(&run->env, run->egress.port);
	pinfold_environment_set(&run->env, PINFOLD_DENIALS_VARIABLE,
				pinfold_facts_get(&run->setup.context.facts, PINFOLD_FACT_DENIALS));
	run->compile.ask = run->options->ask;
	run->compile.proxy_port = run->egress.port;
	return pinfold_setup_compile(&run->setup, &run->compile, err);
}

static int start_label(struct pinfold_run *run, struct pinfold_error *err)
{
	const struct pinfold_setup *setup = &run->setup;
	struct pinfold_control_policy policy __control_policy =
		pinfold_generation_for_loader(&setup->generation);
	json_auto_t *about = pinfold_setup_about(setup);
	const struct pinfold_control_launch launch = {
		.name = run->options->name,
		.stem = basename((const char *)run->argv.items[0]),
		.policy = &policy,
		.secrets = &run->secrets,
		.about = about,
	};

	json_object_set_new(about, "argv", pinfold_json_from_strv(&run->argv));
	json_object_set_new(about, "ask", json_boolean(run->options->ask));
	json_object_set_new(about, "desk", json_string(pinfold_desk_name(run->desk)));

	if (pinfold_detections_read(about, setup->context.user_dir, err) ||
	    pinfold_control_start(&launch, run->child.pid, &run->label, err))
		return -1;
	pinfold_objects_clear(&run->setup.generation.objects);
	return 0;
}

/* Returns when the command has ended. The command runs only if all of this is in place. */
static int supervise(struct pinfold_run *run, struct pinfold_error *err)
{
	struct pinfold_signals *signals __signals = NULL;
	struct pinfold_remount *remount __remount = NULL;
	struct pinfold_frozen *frozen __frozen = NULL;
	struct pinfold_questions *questions __questions = NULL;
	struct pinfold_denial_file *denial_file __denial_file = NULL;

	if (pinfold_child_fork(&run->child, &run->argv, &run->env, err) || start_label(run, err))
		return -1;

	signals = pinfold_signals_watch(run, err);
	if (!signals)
		return -1;
	remount = pinfold_remount_watch(run, err);
	if (!remount)
		return -1;
	frozen = pinfold_frozen_watch(run, err);
	if (!frozen)
		return -1;
	run->kernel = pinfold_kernel_open(err);
	if (!run->kernel || pinfold_egress_start(&run->egress, run->loop, &run->label,
						 &run->setup.generation.policy, err))
		return -1;
	questions = pinfold_questions_watch(run, err);
	if (!questions)
		return -1;
	denial_file = pinfold_denial_file_watch(run, err);
	if (!denial_file)
		return -1;

	pinfold_child_release(&run->child, run->label.name);
	if (event_base_dispatch(run->loop))
		return pinfold_error_errno(err, "the event loop failed");
	return 0;
}

static void finish(struct pinfold_run *run)
{
	const struct pinfold_summary_input input = { run->label.name, &run->setup.context.facts,
						     &run->setup.generation.book };
	struct pinfold_git_findings git __git_findings = {};
	struct pinfold_error err;

	if (run->guards)
		pinfold_guards_finish(run->guards);
	if (pinfold_control_finish(&run->label, &err)) {
		/* What still runs could lead the removal of its files anywhere. */
		run->setup.context.owns_tmpdir = false;
		pinfold_warn("can't end label %s: %s", run->label.name, err.text);
		return;
	}
	pinfold_child_reclaim_terminal();
	if (run->guards)
		pinfold_guards_conclude(run->guards, &git);
	pinfold_summary_print(&input, &git);
}

static void release(struct pinfold_run *run)
{
	if (run->logins)
		pinfold_logins_free(run->logins);
	if (run->guards)
		pinfold_guards_free(run->guards);
	if (run->approvals)
		pinfold_approvals_free(run->approvals);
	if (run->grants)
		pinfold_grants_free(run->grants);
	if (run->kernel)
		pinfold_kernel_close(run->kernel);
	if (run->loop)
		event_base_free(run->loop);
	pinfold_setup_release(&run->setup);
	pinfold_strv_clear(&run->argv);
	pinfold_strv_clear(&run->env);
	pinfold_strv_clear(&run->secrets);
}

int pinfold_run_command(const struct pinfold_run_options *options)
{
	struct pinfold_run run = { .options = options };
	struct pinfold_error err;
	bool failed;

	pinfold_child_init(&run.child);
	failed = prepare(&run, &err) || supervise(&run, &err);
	if (failed && getenv(PINFOLD_LABEL_VARIABLE))
		pinfold_warn("nothing inside a label can start one (%s)", err.text);
	else if (failed)
		pinfold_error_print(&err);

	pinfold_child_end(&run.child);
	if (run.desk)
		pinfold_desk_close(run.desk);
	pinfold_egress_release(&run.egress);
	if (run.label.id)
		finish(&run);
	release(&run);
	return failed ? PINFOLD_EXIT_FAILED : pinfold_child_pass_on_status(&run.child);
}
