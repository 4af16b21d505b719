// SPDX-License-Identifier: GPL-2.0-or-later
#include "doctor/trial.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "audit/entry.h"
#include "audit/log.h"
#include "control/client.h"
#include "doctor/probes.h"
#include "survey/setup.h"
#include "util/alloc.h"
#include "util/places.h"
#include "util/text.h"

#define PROBE_SECONDS 30
#define MEND_LOG "make room in " PINFOLD_LOG_DIR ", or see journalctl -u pinfoldd"

struct outcome {
	int unconfined; /* 0, or an errno */
	int confined;
	bool recorded;
};

struct trial {
	struct pinfold_targets targets;
	struct pinfold_setup setup;
	struct pinfold_control_label label;
	struct outcome *outcomes; /* one for each probe, in memory that the label shares */
};

static int wait_for(pid_t pid)
{
	int status;

	if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
}

static int attempt(const struct trial *trial, const struct pinfold_probe *probe)
{
	pid_t pid = fork();

	if (!pid) {
		alarm(PROBE_SECONDS);
		_exit(probe->attempt(&trial->targets) < 0 ? errno : 0);
	}
	return wait_for(pid);
}

static int attempt_once_labelled(struct trial *trial, int gate)
{
	char byte;

	if (TEMP_FAILURE_RETRY(read(gate, &byte, 1)) != 1)
		return ECANCELED;
	for (size_t i = 0; i < pinfold_probe_count; i++)
		trial->outcomes[i].confined = attempt(trial, &pinfold_probes[i]);
	return 0;
}

/* The label has no detections, since the probes would set them off. */
static int start_label(struct trial *trial, pid_t child, struct pinfold_error *err)
{
	struct pinfold_control_policy policy __control_policy =
		pinfold_generation_for_loader(&trial->setup.generation);
	json_auto_t *about = pinfold_setup_about(&trial->setup);
	const struct pinfold_control_launch launch = {
		.stem = "doctor",
		.policy = &policy,
		.about = about,
	};

	return pinfold_control_start(&launch, child, &trial->label, err);
}

static int attempt_in_label(struct trial *trial, struct pinfold_error *err)
{
	int gate[2], result, error;
	pid_t child;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate))
		return pinfold_error_errno(err, "can't make a socket pair");
	child = fork();
	if (!child) {
		close(gate[1]);
		_exit(attempt_once_labelled(trial, gate[0]));
	}
	result = child < 0 ? pinfold_error_errno(err, "can't start a process") :
			     start_label(trial, child, err);
	if (!result)
		send(gate[1], "", 1, MSG_NOSIGNAL);
	close(gate[0]);
	close(gate[1]);

	error = wait_for(child);
	if (!result && error)
		return pinfold_error_set(err, "label %s was killed", trial->label.name);
	return result;
}

static bool is_denial_of(const struct pinfold_entry *entry, const struct pinfold_probe *probe)
{
	return probe->op && entry->verdict == PINFOLD_VERDICT_DENY && entry->op == probe->op &&
	       (pinfold_text_ends(entry->target, probe->mark) ||
		!strcmp(entry->proto, probe->mark));
}

/* Matches records to probes in order, so that no record counts for two probes. */
static int find_records(struct trial *trial, struct pinfold_error *err)
{
	struct pinfold_log *log __log = pinfold_log_open_label(trial->label.name, err);
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry entry;
	size_t next = 0;
	json_t *record;
	int more = -1;

	while (log && (more = pinfold_log_next(log, &record, err)) > 0) {
		pinfold_entry_from_json(&entry, record, &scratch);
		for (size_t i = next; i < pinfold_probe_count; i++) {
			if (trial->outcomes[i].confined &&
			    is_denial_of(&entry, &pinfold_probes[i])) {
				trial->outcomes[i].recorded = true;
				next = i + 1;
				break;
			}
		}
	}
	return more;
}

static int carry_out(struct trial *trial, struct pinfold_error *err)
{
	struct pinfold_strv policies __strv = {};
	const struct pinfold_setup_options options = { .policies = &policies,
						       .workspace = PINFOLD_TARGETS_WORKSPACE };

	pinfold_strv_add(&policies, PINFOLD_TARGETS_POLICY);
	if (pinfold_targets_make(&trial->targets, err) ||
	    pinfold_setup_prepare(&trial->setup, &options, err) ||
	    pinfold_setup_compile(&trial->setup, NULL, err))
		return -1;
	for (size_t i = 0; i < pinfold_probe_count; i++)
		trial->outcomes[i].unconfined = attempt(trial, &pinfold_probes[i]);
	return attempt_in_label(trial, err);
}

static char *fix_for_allowed(const struct pinfold_policy *policy)
{
	if (policy->mode == PINFOLD_MODE_ENFORCE)
		return pinfold_strdup(
			"remove the grant that `pinfold check --print` shows; with none, the module is at fault");
	return pinfold_format(
		"remove `mode: %s` from ~/.config/pinfold/base.yaml or from the floor in " PINFOLD_ADMIN_DIR,
		pinfold_mode_name(policy->mode));
}

static void judge(struct pinfold_findings *findings, const struct trial *trial,
		  const struct pinfold_probe *probe, const struct outcome *outcome)
{
	char *see_log __free = pinfold_format("see pinfold log %s", trial->label.name);
	char *tighten __free = fix_for_allowed(&trial->setup.generation.policy);
	int error = outcome->confined;

	if (outcome->unconfined)
		pinfold_findings_fail(findings, "run the doctor outside any other sandbox",
				      "untested: %s fails even without a label: %s", probe->act,
				      strerror(outcome->unconfined));
	else if (!probe->op && !error)
		pinfold_findings_pass("allowed: %s", probe->act);
	else if (!error)
		pinfold_findings_fail(findings, tighten, "not denied: %s", probe->act);
	else if (!probe->op || (error != EACCES && error != EPERM))
		pinfold_findings_fail(findings, see_log, "%s failed: %s", probe->act,
				      strerror(error));
	else if (!outcome->recorded)
		pinfold_findings_fail(findings, MEND_LOG, "denied, but not recorded: %s",
				      probe->act);
	else
		pinfold_findings_pass("denied and recorded: %s", probe->act);
}

void pinfold_trial_run(struct pinfold_findings *findings)
{
	size_t size = pinfold_probe_count * sizeof(struct outcome);
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct trial trial = { .outcomes = pinfold_must(shared == MAP_FAILED ? NULL : shared) };
	struct pinfold_error err;

	signal(SIGCHLD, SIG_DFL);
	if (carry_out(&trial, &err)) {
		pinfold_findings_fail(findings, NULL, "no label could be tried: %s", err.text);
	} else {
		pinfold_findings_pass("label %s ran, in %s mode", trial.label.name,
				      pinfold_mode_name(trial.setup.generation.policy.mode));
		if (pinfold_control_finish(&trial.label, &err) || find_records(&trial, &err))
			pinfold_findings_fail(findings, MEND_LOG, "%s", err.text);
		for (size_t i = 0; i < pinfold_probe_count; i++)
			judge(findings, &trial, &pinfold_probes[i], &trial.outcomes[i]);
	}
	pinfold_setup_release(&trial.setup);
	pinfold_targets_release(&trial.targets);
	munmap(shared, size);
}
