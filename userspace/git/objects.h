/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where a git folder keeps its objects, on which commits, stashes and the index depend. */
#ifndef PINFOLD_GIT_OBJECTS_H
#define PINFOLD_GIT_OBJECTS_H

#include <stdbool.h>

/*
 * If @path lies among the objects of a git folder that exists, git-lfs's too, returns that folder
 * for the caller to free. Otherwise NULL. @root is a descriptor, and no link is followed.
 */
char *pinfold_git_folder_of_object(int root, const char *path);

/* Whether @rest, a path from the top of a git folder that begins with a slash, is among them. */
bool pinfold_git_is_among_objects(const char *rest);

#endif
