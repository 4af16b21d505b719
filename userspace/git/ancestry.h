/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Tells a fast-forward from a forced push, which look the same on the wire. Each commit is checked
 * against its hash, so the answer holds whoever made the repository that it comes from.
 */
#ifndef PINFOLD_GIT_ANCESTRY_H
#define PINFOLD_GIT_ANCESTRY_H

#include <jansson.h>
#include <sys/types.h>

/*
 * Returns a new array that tells of each of the @commands, {old, new}, whether new descends from
 * old. It reads the repository that the process @pid works on, and at most 50,000 commits.
 */
json_t *pinfold_ancestry_check(pid_t pid, const json_t *commands);

#endif
