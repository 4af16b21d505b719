/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Questions about a repository's commits. A set of "tips" is a JSON object that maps the names of
 * refs to hashes. The other objects here are sets, of their keys. The caller frees each result.
 */
#ifndef PINFOLD_GIT_COMMITS_H
#define PINFOLD_GIT_COMMITS_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/strv.h"

/* Adds each ref of the repository to @tips. Returns 0, or -1 with errno set. */
int pinfold_commits_list_refs(const char *git_dir, json_t *tips);

/*
 * The commits that the tips @then reach, and that neither the tips @now nor any HEAD does. Maps
 * each hash to an array: the commit's identity, and then its parents. NULL with errno set if git
 * fails, as it does if one of them is missing.
 */
json_t *pinfold_commits_dropped(const char *git_dir, json_t *then, json_t *now);

/* The other way round: those that are new, and were committed from the second @since on. */
json_t *pinfold_commits_made(const char *git_dir, json_t *then, json_t *now, uint64_t since);

/*
 * The identities of the newest commits that refs reach. An identity is the author, the author's
 * time and the subject, all of which a rebase or a cherry-pick keeps.
 */
json_t *pinfold_commits_identities(const char *git_dir);

/* The files that the set of @commits changes. For a merge, those that differ from each parent. */
json_t *pinfold_commits_files(const char *git_dir, json_t *commits);

/* Whether git can open the repository, but misses an object that a ref or @then needs. Slow. */
bool pinfold_commits_are_damaged(const char *git_dir, json_t *then);

#endif
