/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Prepares a run, forks and labels its command, hands it to the supervisor, and ends it. */
#ifndef PINFOLD_LAUNCH_RUN_H
#define PINFOLD_LAUNCH_RUN_H

#include "launch/child.h"
#include "survey/options.h"

struct pinfold_run_options {
	struct pinfold_setup_options setup;
	const char *name;
	struct pinfold_strv keep; /* --env: NAME, or NAME=VALUE */
	struct pinfold_strv secret; /* --secret: NAME */
	bool ask;
	bool notify;
	bool discard; /* undo as the run ends */
	char **command;
};

/* Returns the exit status, or dies of the signal that ended the command. */
int pinfold_run_command(const struct pinfold_run_options *options);

#endif
