/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The grammar of git's command line. */
#ifndef PINFOLD_GIT_OPTIONS_H
#define PINFOLD_GIT_OPTIONS_H

#include <stdbool.h>

/* Whether @option, given before the subcommand, takes the next argument as its value. */
bool pinfold_git_option_takes_value(const char *option);

#endif
