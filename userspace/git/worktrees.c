// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/worktrees.h"

#include <limits.h>

#include "git/plumbing.h"
#include "util/lookup.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"

#define WORKTREES_MAX 256

/* The new path that the first line of @text gives, from @folder. */
static char *resolve_line(int root, const char *folder, char *text)
{
	char *path __free = pinfold_path_join(folder, strsep(&text, "\r\n"));

	return pinfold_path_resolve(root, path, NULL);
}

char *pinfold_worktrees_main(int root, const struct pinfold_repository *repository)
{
	static const char *const ask[] = { "config", "--local", "core.worktree", NULL };
	const char *common = repository->common_dir;
	struct pinfold_repository around __repository = {};
	char *named __free = NULL;

	if (!strcmp(repository->git_dir, common))
		return pinfold_strdup(repository->top);
	pinfold_repository_find(&around, root, common);
	if (around.top && !strcmp(around.git_dir, common))
		return pinfold_take(around.top);
	/* A submodule's git folder lies elsewhere. */
	named = pinfold_git_query(common, ask, -1, NULL);
	return named ? resolve_line(root, common, named) : pinfold_strdup(common);
}

void pinfold_worktrees_survey(struct pinfold_facts *facts, int root,
			      const struct pinfold_repository *repository)
{
	char *first __free = NULL, *records __free = NULL;
	struct pinfold_strv names __strv = {};

	if (!pinfold_facts_get(facts, PINFOLD_FACT_REPOSITORY) || repository->unproven)
		return;
	first = pinfold_worktrees_main(root, repository);
	pinfold_facts_add(facts, PINFOLD_FACT_WORKTREES, first);
	pinfold_facts_add(facts, PINFOLD_FACT_WORKTREES, repository->top);

	records = pinfold_path_join(repository->common_dir, "worktrees");
	pinfold_path_list(root, records, WORKTREES_MAX, &names);
	pinfold_strv_sort(&names);
	pinfold_strv_for_each(name, &names) {
		char *record __free = pinfold_path_join(records, name);
		char *file __free = pinfold_path_join(record, "gitdir");
		int fd __close = pinfold_path_open_file(root, file);
		char *text __free = fd < 0 ? NULL : pinfold_fd_read(fd, PATH_MAX, NULL);
		char *pointer __free = text ? resolve_line(root, record, text) : NULL;
		char *top __free = pointer ? pinfold_path_parent(pointer) : NULL;

		if (top && pinfold_path_is_folder(root, top))
			pinfold_facts_add(facts, PINFOLD_FACT_WORKTREES, top);
	}
}

void pinfold_worktrees_add_outer(struct pinfold_facts *facts, int root,
				 const struct pinfold_repository *outer)
{
	char *first __free = NULL;

	/* A repository of the home holds its dotfiles, and is no part of a project within it. */
	if (pinfold_path_holds(outer->top, &facts->values[PINFOLD_FACT_HOME]))
		return;
	pinfold_facts_add(facts, PINFOLD_FACT_OUTER_PROJECTS, outer->top);
	if (outer->unproven)
		return;
	first = pinfold_worktrees_main(root, outer);
	pinfold_facts_add(facts, PINFOLD_FACT_OUTER_PROJECTS, first);
}
