/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which untracked files git ignores. */
#ifndef PINFOLD_GIT_IGNORED_H
#define PINFOLD_GIT_IGNORED_H

#include "git/repository.h"
#include "rules/facts.h"

enum pinfold_ignored {
	PINFOLD_IGNORED_NOT,
	PINFOLD_IGNORED_BY_LIST, /* by a .gitignore, or by the user's own list */
	PINFOLD_IGNORED_BY_EXCLUDE, /* by info/exclude, which no diff shows */
};

/*
 * Returns a new array with the answer for each of @names, which start at the top of the work tree.
 * If git fails, none is ignored.
 */
enum pinfold_ignored *pinfold_ignored_ask(const struct pinfold_repository *repository,
					  const struct pinfold_facts *facts, int root,
					  const struct pinfold_strv *names);

/* Whether info/exclude has any pattern. */
bool pinfold_ignored_has_excludes(const struct pinfold_repository *repository, int root);

#endif
