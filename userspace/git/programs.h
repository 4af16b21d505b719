/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The programs and scripts that a shell command in git's configuration runs. */
#ifndef PINFOLD_GIT_PROGRAMS_H
#define PINFOLD_GIT_PROGRAMS_H

#include "util/strv.h"

/*
 * Adds their paths to @paths, as they are written: absolute, from "~/", or from the
 * top of the work tree. Programs that the shell would find on PATH are left out.
 */
void pinfold_git_command_programs(const char *command, struct pinfold_strv *paths);

#endif
