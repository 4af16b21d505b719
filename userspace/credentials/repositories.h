/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which repositories on a credential's hosts are the workspace's own. */
#ifndef PINFOLD_CREDENTIALS_REPOSITORIES_H
#define PINFOLD_CREDENTIALS_REPOSITORIES_H

#include "rules/policy.h"

/*
 * Adds two lists to @credential. "pushable" has the repositories that take a push, and is left
 * out if all do. "own" has those that $REPO stands for, which include a fork's upstream.
 * @remotes is from pinfold_remote_addresses_read().
 */
void pinfold_repositories_add(json_t *credential, const json_t *remotes);

/* Whether git may use @credential: it isn't just for a model's hosts. */
bool pinfold_repositories_matter(const json_t *credential, const struct pinfold_policy *policy);

#endif
