/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which changed files are shown as one. Each @name is a path as the report shortens it. */
#ifndef PINFOLD_REPORT_FOLDING_H
#define PINFOLD_REPORT_FOLDING_H

#include <stdbool.h>
#include <stddef.h>

#define PINFOLD_FOLDING_FILES_SHOWN 6 /* of one folder; with more, only their number is shown */

/* These return the length of the start of @name that names the folder, with its slash; or 0. */
size_t pinfold_folding_packages(const char *name);
size_t pinfold_folding_git(const char *name);

/* One of those, or else the top folder in the workspace, the home or the root, or else @name. */
size_t pinfold_folding_group(const char *name);

/* Whether it is, or lies in, something that builds make. */
bool pinfold_folding_is_built(const char *name);

#endif
