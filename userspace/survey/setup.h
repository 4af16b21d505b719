/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From policy names, a workspace and a user to all that a label is given:
 *
 *	struct pinfold_setup setup __setup = {};
 *
 *	if (pinfold_setup_prepare(&setup, &request, &err) ||
 *	    pinfold_setup_compile(&setup, NULL, &err))
 */
#ifndef PINFOLD_SURVEY_SETUP_H
#define PINFOLD_SURVEY_SETUP_H

#include "control/client.h"
#include "compiler/compile.h"
#include "survey/anchors.h"
#include "survey/objects.h"
#include "survey/survey.h"
#include "util/strv.h"

struct pinfold_setup_grant {
	enum pinfold_grant kind;
	const char *target; /* as it was typed: a relative path starts at the current folder */
};

/* Any field may be left out. */
struct pinfold_setup_request {
	enum pinfold_purpose purpose;
	const char *command; /* brings in the preset that is named like it */
	const struct pinfold_strv *policies;
	const char *mode;
	const struct pinfold_setup_grant *grants;
	size_t grant_count;
	const char *workspace; /* the current folder if NULL; to load, none */
	const char *tmpdir; /* to inspect: that of a run under way, whose rules are made anew */
	const char *user; /* to load: a name or a number; root if NULL */
	pid_t inside; /* to load: paths and mounts are as this process sees them */
};

struct pinfold_setup {
	struct pinfold_policy policy;
	struct pinfold_facts facts;
	struct pinfold_rulebook book; /* with the aliases */
	struct pinfold_objects objects;
	struct pinfold_table *table;
	size_t table_size;
	char *table_cache; /* a run's folder of compiled tables, or NULL */

	char *user_dir; /* of the user's policies; NULL to load */
	char *project_policy; /* where this project's own is kept, be it there or not; likewise */
	char *saved_policy; /* where the grants that it keeps are; likewise */
	struct pinfold_anchors *anchors;
	bool owns_tmpdir;
};

/* Release @setup afterwards, whatever the result. */
int pinfold_setup_prepare(struct pinfold_setup *setup, const struct pinfold_setup_request *request,
			  struct pinfold_error *err);

/*
 * Makes @next from the policy files as they are now. The machine is not surveyed again, since a
 * label has been at work in it. @next has its own policy, book, objects and table, and shares
 * the rest: whatever the result, one of the two is for pinfold_setup_release_rules().
 */
int pinfold_setup_reread(struct pinfold_setup *next, const struct pinfold_setup *setup,
			 const struct pinfold_setup_request *request, struct pinfold_error *err);
void pinfold_setup_release_rules(struct pinfold_setup *setup);
int pinfold_setup_check_rereadable(const struct pinfold_strv *policies, struct pinfold_error *err);

/* Makes the table, in place of any earlier one. @options may be NULL. */
int pinfold_setup_compile(struct pinfold_setup *setup,
			  const struct pinfold_compile_options *options, struct pinfold_error *err);

/* The table and the objects, borrowed. */
struct pinfold_contents pinfold_setup_contents(const struct pinfold_setup *setup);
/* Those, with the limits and a new rulebook. */
struct pinfold_control_policy pinfold_setup_for_daemon(const struct pinfold_setup *setup);

/* New fields for the "start" record: workspace, home, mode, policies and model_hosts. */
json_t *pinfold_setup_about(const struct pinfold_setup *setup);

/*
 * The name by which the kernel would judge @path, which need not exist and may
 * be relative: past any links and bind mounts. A folder's ends in a slash.
 */
char *pinfold_setup_name(const struct pinfold_setup *setup, const char *path);

/* Likewise for an absolute @path, but fails at a link that a label could have made. */
char *pinfold_setup_name_to_grant(const struct pinfold_setup *setup, const char *path,
				  struct pinfold_error *err);

/* If the file at @path is a hard link to a restricted one, that one's name. Otherwise NULL. */
const char *pinfold_setup_alias(const struct pinfold_setup *setup, const char *path);

/* Also removes the private TMPDIR that preparing made. */
void pinfold_setup_release(struct pinfold_setup *setup);

#define __setup __cleanup(pinfold_setup_release)

#endif
