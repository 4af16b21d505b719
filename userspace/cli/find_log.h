/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the LABEL or FILE argument of log, report and learn into a path. */
#ifndef PINFOLD_CLI_FIND_LOG_H
#define PINFOLD_CLI_FIND_LOG_H

#include "util/error.h"

/*
 * Returns the path of a log that is up to date. @name is a label; NULL, for the
 * caller's newest; or a file, if it ends in ".jsonl" or has a slash.
 */
char *pinfold_cmd_find_log(const char *name, struct pinfold_error *err);

#endif
