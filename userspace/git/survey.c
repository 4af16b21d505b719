// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/survey.h"

#include "git/alternates.h"
#include "git/bare.h"
#include "git/closed.h"
#include "git/credentials.h"
#include "git/named_files.h"
#include "git/submodules.h"
#include "git/worktrees.h"
#include "util/alloc.h"
#include "util/path.h"

static void add_repository(struct pinfold_facts *facts, const struct pinfold_repository *repository)
{
	const struct pinfold_strv *homes = &facts->values[PINFOLD_FACT_HOME];
	/* Git outside follows an unproven pointer too, and the folder may lie where labels write. */
	enum pinfold_fact fact = repository->unproven ? PINFOLD_FACT_GIT_OTHERS :
							PINFOLD_FACT_GIT_DIRS;

	if (!repository->top)
		return;
	/* A repository of the home holds its dotfiles, and is no part of a project within it. */
	if (!pinfold_path_holds(repository->top, homes))
		pinfold_facts_add(facts, PINFOLD_FACT_REPOSITORY, repository->top);
	else if (strcmp(repository->top, pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE)))
		return;

	if (pinfold_path_holds(repository->common_dir, homes))
		return;
	pinfold_facts_add(facts, fact, repository->git_dir);
	pinfold_facts_add(facts, fact, repository->common_dir);
}

static int refuse_closed(int root, const char *workspace, const struct pinfold_strv *submodules,
			 struct pinfold_error *err)
{
	char *top __free = pinfold_strdup(workspace);

	pinfold_strv_for_each(folder, submodules)
		if (pinfold_git_refuse_closed_folder(root, folder, err))
			return -1;
	while (!pinfold_repository_refuse_closed(root, top, err)) {
		char *child __free = NULL;

		if (!top[1])
			return 0;
		child = top;
		top = pinfold_path_parent(child);
	}
	return -1;
}

int pinfold_git_survey(struct pinfold_facts *facts, int root, struct pinfold_repository *repository,
		       struct pinfold_error *err)
{
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
	struct pinfold_strv submodules __strv = {};

	if (workspace) {
		pinfold_repository_find(repository, root, workspace);
		add_repository(facts, repository);
		pinfold_worktrees_survey(facts, root, repository);
		pinfold_submodules_list(facts, root, &submodules);
		if (refuse_closed(root, workspace, &submodules, err))
			return -1;
		pinfold_submodules_add_lookalikes(facts, root, &submodules);
		pinfold_alternates_survey(facts, root, &submodules);
		pinfold_bare_survey(facts, root, workspace);
	}
	if (pinfold_named_files_survey(facts, root, repository, err))
		return -1;
	pinfold_git_credentials_survey(facts, root, &submodules);
	return 0;
}
