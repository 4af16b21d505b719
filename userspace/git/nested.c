// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/nested.h"

#include "git/named_files.h"
#include "util/lookup.h"
#include "util/path.h"

#define HOOKS_MAX 256

/* If @path leads through links, adds those and the place that it leads to. Returns that place. */
static char *add_route(int root, const char *path, struct pinfold_strv *paths)
{
	char *target = pinfold_path_resolve(root, path, paths);

	if (strcmp(target, path))
		pinfold_strv_add(paths, target);
	return target;
}

static void add_links(int root, const char *path, struct pinfold_strv *paths)
{
	char *folder __free = add_route(root, path, paths);
	struct pinfold_strv names __strv = {};

	pinfold_path_list(root, folder, HOOKS_MAX, &names);
	pinfold_strv_for_each(name, &names) {
		char *hook __free = pinfold_path_join(folder, name);

		free(add_route(root, hook, paths));
	}
}

int pinfold_nested_survey(const struct pinfold_facts *facts, int root,
			  const struct pinfold_repository *repository, struct pinfold_strv *paths,
			  struct pinfold_error *err)
{
	struct pinfold_facts found __cleanup(pinfold_facts_release) = {};
	char *hooks __free = pinfold_path_join(repository->common_dir, "hooks");
	/* Git obeys the configuration, whether or not it names this work tree in return. */
	const struct pinfold_repository obeyed = { repository->top, repository->git_dir,
						   repository->common_dir, false };

	for (enum pinfold_fact fact = PINFOLD_FACT_HOME; fact <= PINFOLD_FACT_XDG_CONFIG; fact++)
		pinfold_strv_add_all(&found.values[fact], &facts->values[fact]);
	pinfold_facts_add(&found, PINFOLD_FACT_REPOSITORY, repository->top);
	pinfold_facts_add(&found, PINFOLD_FACT_GIT_DIRS, repository->common_dir);
	if (pinfold_named_files_read(&found, root, &obeyed, err))
		return -1;

	add_links(root, hooks, paths);
	pinfold_strv_for_each(path, &found.values[PINFOLD_FACT_GIT_RUNS]) {
		pinfold_strv_add(paths, path);
		add_links(root, path, paths);
	}
	return 0;
}
