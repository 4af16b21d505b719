/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What is found on the machine at launch. It lasts for the run and is never made again,
 * because by then the agent could have changed what it is made from.
 */
#ifndef PINFOLD_SURVEY_CONTEXT_H
#define PINFOLD_SURVEY_CONTEXT_H

#include "git/repository.h"
#include "survey/anchors.h"
#include "survey/options.h"

/* Starts out zeroed. */
struct pinfold_context {
	struct pinfold_facts facts; /* the values of a policy's variables */
	struct pinfold_anchors *anchors;
	bool owns_tmpdir; /* releasing the context removes the private TMPDIR */
	char *table_cache; /* a run's folder of compiled tables, or NULL */
	const char *preset_dir;
	const char *admin_dir; /* holds the floor */

	/* These are NULL for PINFOLD_PURPOSE_LOAD. The files need not exist. */
	char *user_dir; /* the folder of the user's policies */
	char *project_policy;
	char *saved_policy; /* holds the project's saved grants */
};

/* Also finds the workspace's @repository. Release @context afterwards, whatever the result. */
int pinfold_context_make(struct pinfold_context *context,
			 const struct pinfold_setup_options *options,
			 struct pinfold_repository *repository, struct pinfold_error *err);
void pinfold_context_release(struct pinfold_context *context);

/* Makes @path absolute and resolves its symbolic links. It need not exist. */
char *pinfold_context_resolve(const struct pinfold_context *context, const char *path);

/* The name by which the kernel would judge @path. A folder's name ends in a slash. */
char *pinfold_context_name(const struct pinfold_context *context, const char *path);

#define __context __cleanup(pinfold_context_release)

#endif
