/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A blocker keeps git from taking a folder for a repository, whatever else the folder holds.
 * It is a file named commondir that names /dev/null, so git looks for objects and refs there.
 *
 * A label can then write a file named HEAD in place, as `git checkout` does, and the content
 * can be checked after the file is closed. If the supervisor dies first, the blocker stays.
 */
#ifndef PINFOLD_GIT_BLOCKER_H
#define PINFOLD_GIT_BLOCKER_H

#include "rules/rulebook.h"

/* Whether the rules would keep a label from changing a blocker in the folder at @path. */
bool pinfold_blocker_is_protected(const struct pinfold_rulebook *book, const char *path);

/* @folder is a descriptor. Adding fails if there is a blocker already. */
int pinfold_blocker_add(int folder, struct pinfold_error *why);
void pinfold_blocker_remove(int folder);

#endif
