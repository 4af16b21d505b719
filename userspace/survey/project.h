/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The project: the workspace's repository, or without one the workspace itself. */
#ifndef PINFOLD_SURVEY_PROJECT_H
#define PINFOLD_SURVEY_PROJECT_H

#include "rules/facts.h"

/* NULL if there is no workspace. */
const char *pinfold_project_top(const struct pinfold_facts *facts);

/* Whether @path is in the project. Always false if the project contains a home. */
bool pinfold_project_holds(const struct pinfold_facts *facts, const char *path);

/* A file name for the project, which all of its worktrees share. The caller frees it. */
char *pinfold_project_name(const struct pinfold_facts *facts);

/* Likewise for the folder @top alone. */
char *pinfold_project_name_of(const char *top);

#define PINFOLD_PROJECT_POLICY ".yaml"
#define PINFOLD_PROJECT_SAVED ".allowed.yaml"

/* The new path of a file of the project @name, in the user's folder of policies. */
char *pinfold_project_file(const char *user_dir, const char *name, const char *ending);

/* Adds the policy and the saved grants of the work tree at @top, if there are any. */
void pinfold_project_add_policies(const char *user_dir, const char *top,
				  struct pinfold_strv *sources);

#endif
