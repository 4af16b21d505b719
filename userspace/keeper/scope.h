/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which paths are kept. The answer comes from the table, so that it is the kernel's too. */
#ifndef PINFOLD_KEEPER_SCOPE_H
#define PINFOLD_KEEPER_SCOPE_H

#include <string.h>

#include "../../kmod/dfa.h"
#include "rules/rulebook.h"

/* The rules in force. Both are borrowed. */
struct pinfold_scope {
	const struct pinfold_dfa *dfa;
	const struct pinfold_rulebook *book;
};

static inline unsigned int pinfold_scope_state(const struct pinfold_scope *scope, const char *path,
					       bool folder)
{
	return pinfold_dfa_keep_state(scope->dfa, path, strlen(path), folder);
}

static inline bool pinfold_scope_keeps(const struct pinfold_scope *scope, const char *path,
				       bool folder)
{
	return pinfold_dfa_keeps(scope->dfa, pinfold_scope_state(scope, path, folder));
}

#endif
