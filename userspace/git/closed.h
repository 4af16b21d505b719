/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A label could close a file or a folder with chmod, so that the next launch makes no rules for
 * what is behind it, and then open it again. So a launch stops if git's files are closed.
 */
#ifndef PINFOLD_GIT_CLOSED_H
#define PINFOLD_GIT_CLOSED_H

#include "util/error.h"

/* Fails if the mode of one of the caller's own files or folders keeps it from reading @path. */
int pinfold_git_refuse_closed(int root, const char *path, struct pinfold_error *err);

/* Likewise for @folder, and for what a launch reads there if it is a git folder. */
int pinfold_git_refuse_closed_folder(int root, const char *folder, struct pinfold_error *err);

#endif
