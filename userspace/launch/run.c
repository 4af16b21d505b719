// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/run.h"

#include <string.h>

#include "audit/mask.h"
#include "detect/read.h"
#include "launch/credential_variables.h"
#include "launch/proxy_variables.h"
#include "launch/state_files.h"
#include "supervisor/denial_file.h"
#include "supervisor/supervisor.h"
#include "supervisor/terminal.h"
#include "survey/notices.h"
#include "undo/undo.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

struct run {
	const struct pinfold_run_options *options;
	struct pinfold_setup setup;
	struct pinfold_strv argv;
	char *command; /* the same as one line, with secrets masked */
	struct pinfold_environment env;
	struct pinfold_logins *logins;
	struct pinfold_lending lending;
	struct pinfold_supervisor *supervisor;
	struct pinfold_child child;
	struct pinfold_control_label label;
};

/* A preset's arguments go before the user's, where they can't follow a subcommand's "--". */
static void build_argv(struct run *run)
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

static int build_environment(struct run *run, uint16_t proxy_port, struct pinfold_error *err)
{
	const struct pinfold_facts *facts = &run->setup.context.facts;

	pinfold_environment_add_policy(&run->env, &run->setup.generation.policy, facts);
	if (pinfold_environment_add_flags(&run->env, &run->options->keep, false, err) ||
	    pinfold_environment_add_flags(&run->env, &run->options->secret, true, err) ||
	    pinfold_credential_variables_add(&run->env, &run->lending,
					     &run->setup.generation.policy, err))
		return -1;
	pinfold_proxy_variables_add(&run->env.variables, proxy_port);
	pinfold_environment_set(&run->env.variables, PINFOLD_DENIALS_VARIABLE,
				pinfold_facts_get(facts, PINFOLD_FACT_DENIALS));
	return 0;
}

static int prepare(struct run *run, struct pinfold_error *err)
{
	const struct pinfold_supervisor_config config = {
		.options = &run->options->setup,
		.context = &run->setup.context,
		.generation = &run->setup.generation,
		.secrets = &run->env.secrets,
		.logins = run->logins,
		.lending = &run->lending,
		.ask = run->options->ask,
		.notify = run->options->notify,
	};
	const struct pinfold_compile_options *compile;

	if (pinfold_setup_prepare(&run->setup, &run->options->setup, err))
		return -1;
	pinfold_notices_print(&run->setup, false);
	run->supervisor = pinfold_supervisor_new(&config, err);
	if (!run->supervisor)
		return -1;

	compile = pinfold_supervisor_compile_options(run->supervisor);
	build_argv(run);
	if (build_environment(run, compile->proxy_port, err) ||
	    pinfold_state_files_make(&run->setup, run->logins, err))
		return -1;
	return pinfold_setup_compile(&run->setup, compile, err);
}

static int start_label(struct run *run, struct pinfold_error *err)
{
	const struct pinfold_setup *setup = &run->setup;
	struct pinfold_control_policy policy __control_policy =
		pinfold_generation_for_loader(&setup->generation);
	json_auto_t *about = pinfold_setup_about(setup);
	const struct pinfold_control_launch launch = {
		.name = run->options->name,
		.stem = basename((const char *)run->argv.items[0]),
		.policy = &policy,
		.secrets = &run->env.secrets,
		.about = about,
	};

	json_object_set_new(about, "argv", pinfold_json_from_strv(&run->argv));
	json_object_set_new(about, "ask", json_boolean(run->options->ask));
	json_object_set_new(about, "desk", json_string(pinfold_supervisor_socket(run->supervisor)));

	if (pinfold_detections_read(about, setup->context.user_dir, err) ||
	    pinfold_control_start(&launch, run->child.command.pid, &run->label, err))
		return -1;
	pinfold_objects_clear(&run->setup.generation.objects);
	return 0;
}

static char *describe_command(const struct run *run)
{
	struct pinfold_buffer words __buffer = {}, masked __buffer = {};
	struct pinfold_strv quoted __strv = {};

	for (char **word = run->options->command; *word; word++)
		pinfold_buffer_add_word(&words, *word);
	pinfold_mask_words(&masked, words.data, words.length, &run->env.secrets, false);
	for (size_t at = 0; at < masked.length; at += strlen(masked.data + at) + 1)
		pinfold_strv_take(&quoted, pinfold_text_quote(masked.data + at));
	return pinfold_strv_join(&quoted, " ");
}

/* Returns when the command has ended. It runs only once its label and supervisor are in place. */
static int supervise(struct run *run, struct pinfold_error *err)
{
	run->command = describe_command(run);
	if (pinfold_child_fork(&run->child, &run->argv, &run->env.variables, err) ||
	    start_label(run, err) ||
	    pinfold_supervisor_start(run->supervisor, &run->label, &run->child.command,
				     run->command, err))
		return -1;
	pinfold_child_release(&run->child, run->label.name);
	return pinfold_supervisor_run(run->supervisor, err);
}

/* Returns nonzero if changes that were to be discarded are still there. */
static int end_label(struct run *run)
{
	bool discard = run->options->discard;
	struct pinfold_error err;
	const char *versions;

	if (pinfold_control_finish(&run->label, &err)) {
		/* Keep TMPDIR: a process that still runs could redirect its removal with a link. */
		run->setup.context.owns_tmpdir = false;
		pinfold_warn("can't end label %s: %s", run->label.name, err.text);
		return discard ? -1 : 0;
	}
	pinfold_terminal_reclaim();
	versions = pinfold_supervisor_conclude(run->supervisor, discard);
	if (discard && versions)
		return pinfold_undo_discard(versions, run->label.name, &run->setup.context.facts);
	return 0;
}

static void release(struct run *run)
{
	if (run->supervisor)
		pinfold_supervisor_free(run->supervisor);
	pinfold_logins_free(run->logins);
	pinfold_lending_close(&run->lending);
	pinfold_setup_release(&run->setup);
	pinfold_strv_clear(&run->argv);
	free(run->command);
	pinfold_environment_clear(&run->env);
}

int pinfold_run_command(const struct pinfold_run_options *options)
{
	struct run run = { .options = options };
	struct pinfold_error err;
	bool failed;

	pinfold_child_init(&run.child);
	run.lending.facts = &run.setup.context.facts;
	run.logins = pinfold_logins_new();
	failed = prepare(&run, &err) || supervise(&run, &err);
	if (failed && getenv(PINFOLD_LABEL_VARIABLE))
		pinfold_warn("nothing inside a label can start one (%s)", err.text);
	else if (failed)
		pinfold_error_print(&err);

	pinfold_child_end(&run.child);
	if (run.supervisor)
		pinfold_supervisor_stop(run.supervisor);
	if (run.label.id) {
		failed |= end_label(&run);
		pinfold_logins_finish(run.logins);
	}
	release(&run);
	return failed ? PINFOLD_EXIT_FAILED : pinfold_child_pass_on_status(&run.child);
}
