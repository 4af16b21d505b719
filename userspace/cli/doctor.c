// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold doctor: says what this machine really enforces, and how to fix what it doesn't. */
#include <string.h>

#include "cli/commands.h"
#include "control/client.h"
#include "doctor/module.h"
#include "doctor/trial.h"
#include "git/plumbing.h"
#include "util/cgroupfs.h"

static void examine_cgroups(struct pinfold_findings *findings)
{
	struct pinfold_error err;

	if (pinfold_cgroupfs_check(&err))
		pinfold_findings_fail(findings, NULL, "%s", err.text);
	else
		pinfold_findings_pass("cgroup v2 is mounted");
}

static void examine_loader(struct pinfold_findings *findings)
{
	struct pinfold_error err;
	json_auto_t *labels = pinfold_control_status(&err);

	if (labels)
		pinfold_findings_pass("the loader answers");
	else
		pinfold_findings_fail(findings, NULL, "%s", err.text);
}

static void examine_git(void)
{
	int ignores = pinfold_git_ignores_bare_repositories();

	if (ignores < 0)
		return;
	if (ignores)
		pinfold_findings_pass("git ignores a bare repository that is hidden in a project");
	else
		pinfold_findings_warn(
			"git config --global safe.bareRepository explicit",
			"git would obey a bare repository that an agent hides in a project");
}

int pinfold_cmd_doctor(int argc, char **argv __maybe_unused)
{
	struct pinfold_findings findings = {};

	if (argc > 1)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	examine_cgroups(&findings);
	pinfold_module_examine(&findings);
	if (!findings.failures)
		examine_loader(&findings);
	if (!findings.failures)
		pinfold_trial_run(&findings);
	examine_git();

	if (!findings.failures) {
		puts("Pinfold enforces all that was tried.");
		return EXIT_SUCCESS;
	}
	printf("%u failed: don't rely on Pinfold here until that is fixed.\n", findings.failures);
	return EXIT_FAILURE;
}
