/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a command's arguments say about the rules to make. */
#ifndef PINFOLD_SURVEY_OPTIONS_H
#define PINFOLD_SURVEY_OPTIONS_H

#include <sys/types.h>

#include "rules/policy.h"
#include "survey/survey.h"
#include "util/strv.h"

/* One --read, --write, --socket or --host. */
struct pinfold_grant_spec {
	enum pinfold_grant kind;
	const char *target;
};

/* Any field may be left out. */
struct pinfold_setup_options {
	enum pinfold_purpose purpose;
	const char *command; /* selects the preset of the same name */
	const struct pinfold_strv *policies;
	const char *mode;
	const struct pinfold_grant_spec *grants; /* as typed, so paths may be relative */
	size_t grant_count;
	const char *workspace; /* if NULL, the current folder; for LOAD, none */
	const char *tmpdir; /* for INSPECT: the TMPDIR of the run whose rules are wanted */
	const char *user; /* for LOAD: a name or a number; root if NULL */
	pid_t inside; /* for LOAD: paths and mounts are as this process sees them */
};

#endif
