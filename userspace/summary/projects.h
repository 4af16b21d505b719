/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where each changed path lies: in which work tree, and in which folder of a tool's. */
#ifndef PINFOLD_SUMMARY_PROJECTS_H
#define PINFOLD_SUMMARY_PROJECTS_H

#include <string.h>

#include "git/repository.h"
#include "git/tracked.h"
#include "rules/facts.h"
#include "summary/products.h"
#include "summary/refs.h"

/* A folder that had a .git at the launch or has one now. */
struct pinfold_project {
	struct pinfold_repository repository; /* has only its top if git can't use it any more */
	struct pinfold_tracked indexes[PINFOLD_MOMENTS];
	bool has_read[PINFOLD_MOMENTS];
};

/* What holds for all the files of one folder. */
struct pinfold_place {
	struct pinfold_project *project; /* or NULL */
	enum pinfold_folder_kind kind;
	size_t kind_length; /* of the path of the outermost folder that is of that kind */
};

/* Starts out zeroed, but for @account and @facts. Git is asked only for what is needed. */
struct pinfold_projects {
	struct pinfold_account *account;
	const struct pinfold_facts *facts;

	struct pinfold_project **all;
	size_t count;
	struct pinfold_refs **refs;
	size_t refs_count;
	struct pinfold_place *places;
	size_t place_count;
	json_t *folders; /* maps each to its index in @places */
};

void pinfold_projects_clear(struct pinfold_projects *projects);

/* Whether @path is git's own: a git folder, or in one. */
bool pinfold_projects_is_git_data(const struct pinfold_projects *projects, const char *path);

/* The place of the folder that holds @path. */
struct pinfold_place pinfold_projects_place(struct pinfold_projects *projects, const char *path);

/* Empty if @project is NULL, or has no usable repository. */
const struct pinfold_tracked *pinfold_projects_index(struct pinfold_projects *projects,
						     struct pinfold_project *project,
						     enum pinfold_moment moment);

struct pinfold_refs *pinfold_projects_refs(struct pinfold_projects *projects,
					   const char *common_dir);

static inline bool pinfold_project_has_git(const struct pinfold_project *project)
{
	return project && project->repository.git_dir;
}

/* The name that git has for @path, which lies in @project. */
static inline const char *pinfold_project_name(const struct pinfold_project *project,
					       const char *path)
{
	return path + strlen(project->repository.top) + 1;
}

#endif
