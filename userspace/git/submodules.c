// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/submodules.h"

#include <fnmatch.h>

#include "git/repository.h"
#include "util/alloc.h"
#include "util/lookup.h"
#include "util/path.h"

#define NAMES_MAX 1024
#define RESTRICTED_NAMES "@(branches|hooks|logs|remotes|sequencer)"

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

/* Returns the start of @path up to its first restricted name, or NULL. @name is a part of @path. */
static char *cut_at_lookalike(const char *path, const char *name)
{
	for (const char *end; *name; name = end + !!*end) {
		char *part __free = NULL;

		end = strchrnul(name, '/');
		part = pinfold_strndup(name, end - name);
		/* The rules have exceptions beneath refs, which only the usual rules make safe. */
		if (!strcasecmp(part, "refs"))
			break;
		if (!fnmatch(RESTRICTED_NAMES, part, FNM_EXTMATCH | FNM_CASEFOLD))
			return pinfold_strndup(path, end - path);
	}
	return NULL;
}

void pinfold_submodules_add_lookalikes(struct pinfold_facts *facts, int root,
				       const struct pinfold_strv *folders)
{
	pinfold_strv_for_each(git_dir, &facts->values[PINFOLD_FACT_GIT_DIRS]) {
		char *modules __free = pinfold_path_join(git_dir, "modules");

		pinfold_strv_for_each(folder, folders) {
			const char *name = pinfold_path_within(folder, modules);
			char *lookalike __free = name ? cut_at_lookalike(folder, name) : NULL;

			if (lookalike && pinfold_repository_is_at(root, folder))
				pinfold_facts_add(facts, PINFOLD_FACT_GIT_LOOKALIKES, lookalike);
		}
	}
}
