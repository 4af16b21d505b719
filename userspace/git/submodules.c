// SPDX-License-Identifier: GPL-2.0-only
#include "git/submodules.h"

#include "git/repository.h"
#include "util/lookup.h"
#include "util/path.h"

#define NAMES_MAX 1024

static void list_beneath(int root, const char *folder, size_t *budget, struct pinfold_strv *folders)
{
	struct pinfold_strv names __strv = {};

	pinfold_path_list(root, folder, *budget, &names);
	*budget -= names.count;
	pinfold_strv_sort(&names);
	pinfold_strv_for_each(name, &names) {
		char *inner __free = pinfold_path_join(folder, name);
		char *modules __free = pinfold_path_join(inner, "modules");

		if (!pinfold_path_is_folder(root, inner))
			continue;
		pinfold_strv_add(folders, inner);
		list_beneath(root, pinfold_repository_is_at(root, inner) ? modules : inner, budget,
			     folders);
	}
}

void pinfold_submodules_list(const struct pinfold_facts *facts, int root,
			     struct pinfold_strv *folders)
{
	size_t budget = NAMES_MAX;

	pinfold_strv_for_each(git_dir, &facts->values[PINFOLD_FACT_GIT_DIRS]) {
		char *modules __free = pinfold_path_join(git_dir, "modules");

		list_beneath(root, modules, &budget, folders);
	}
}
