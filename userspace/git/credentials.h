/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Git's configuration files that hold a credential, such as a password in a remote's address. */
#ifndef PINFOLD_GIT_CREDENTIALS_H
#define PINFOLD_GIT_CREDENTIALS_H

#include "rules/facts.h"

/* Adds GIT_TOKENS. @facts has git's other facts already. @submodules are their git folders. */
void pinfold_git_credentials_survey(struct pinfold_facts *facts, int root,
				    const struct pinfold_strv *submodules);

#endif
