/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One run of a command in a label. The launcher stays outside the label as the
 * supervisor, and each of its jobs adds events to the one loop.
 */
#ifndef PINFOLD_LAUNCH_RUN_H
#define PINFOLD_LAUNCH_RUN_H

#include "control/client.h"
#include "launch/child.h"
#include "supervisor/egress.h"
#include "survey/setup.h"

#define PINFOLD_EXIT_FAILED 125 /* Pinfold did, and the command never started */

struct event_base;

struct pinfold_run_options {
	struct pinfold_setup_options setup;
	const char *name;
	struct pinfold_strv keep; /* NAME, or NAME=VALUE */
	struct pinfold_strv secret; /* NAME */
	bool ask;
	char **command;
};

struct pinfold_run {
	const struct pinfold_run_options *options;
	struct pinfold_setup setup;
	struct pinfold_compile_options compile;
	struct pinfold_strv argv;
	struct pinfold_strv env; /* the command's, as NAME=VALUE */
	struct pinfold_strv secrets; /* values that records must not show */
	struct pinfold_child child;
	struct pinfold_control_label label;
	struct pinfold_kernel *kernel;
	struct pinfold_egress egress;
	struct pinfold_guards *guards;
	struct pinfold_grants *grants;
	struct pinfold_approvals *approvals;
	struct pinfold_desk *desk;
	struct pinfold_logins *logins;
	struct event_base *loop;
};

/* Returns the exit status, or ends by the signal that ended the command. */
int pinfold_run_command(const struct pinfold_run_options *options);

#endif
