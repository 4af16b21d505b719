// SPDX-License-Identifier: GPL-2.0-only
#include "git/survey.h"

#include "git/bare.h"
#include "git/credentials.h"
#include "git/named_files.h"
#include "git/submodules.h"
#include "git/worktrees.h"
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

void pinfold_git_survey(struct pinfold_facts *facts, int root,
			struct pinfold_repository *repository)
{
	const char *workspace = pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE);
	struct pinfold_strv submodules __strv = {};

	if (workspace) {
		pinfold_repository_find(repository, root, workspace);
		add_repository(facts, repository);
		pinfold_worktrees_survey(facts, root, repository);
		pinfold_submodules_list(facts, root, &submodules);
		pinfold_submodules_add_lookalikes(facts, root, &submodules);
		pinfold_bare_survey(facts, root, workspace);
	}
	pinfold_named_files_survey(facts, root, repository);
	pinfold_git_credentials_survey(facts, root, &submodules);
}
