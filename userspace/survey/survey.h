/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the facts that a policy's variables stand for. */
#ifndef PINFOLD_SURVEY_SURVEY_H
#define PINFOLD_SURVEY_SURVEY_H

#include "git/repository.h"
#include "rules/facts.h"
#include "util/error.h"

enum pinfold_purpose {
	PINFOLD_PURPOSE_INSPECT, /* the rules that a run would get; nothing is created */
	PINFOLD_PURPOSE_RUN, /* with private folders, and the caller's standard streams */
	PINFOLD_PURPOSE_LOAD, /* with neither, and nothing from the caller's environment */
};

struct pinfold_survey_options {
	enum pinfold_purpose purpose;
	const char *workspace; /* the current folder if NULL; to load, none */
	const char *tmpdir; /* to inspect: that of a run under way, or NULL */
	const char *user; /* to load: a name or a number; root if NULL */
};

/*
 * Fills in @facts from the tree at @root, and finds the workspace's @repository. For a run, a
 * successful call has made a private TMPDIR, which pinfold_private_remove() removes.
 */
int pinfold_facts_survey(struct pinfold_facts *facts, int root,
			 const struct pinfold_survey_options *options,
			 struct pinfold_repository *repository, struct pinfold_error *err);

/* Returns a new path: the folder of the policies of the user whom @facts describe. */
char *pinfold_facts_user_dir(const struct pinfold_facts *facts);

/* The same for the calling user, without a full survey. NULL on failure. */
char *pinfold_caller_user_dir(struct pinfold_error *err);

/* Likewise the store of kept versions. It adds the caller's home to @facts. */
char *pinfold_caller_store(struct pinfold_facts *facts, struct pinfold_error *err);

#endif
