/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Folders that hold unrelated things, so that none is granted whole unless the user names it. */
#ifndef PINFOLD_SURVEY_WIDE_FOLDERS_H
#define PINFOLD_SURVEY_WIDE_FOLDERS_H

#include <stdbool.h>

#include "rules/facts.h"

/* Both paths have "~" for the home. @workspace may be NULL. */
bool pinfold_folder_is_wide(const char *folder, const char *workspace);

/* Likewise for an absolute path. */
bool pinfold_folder_is_wide_here(const struct pinfold_facts *facts, const char *folder);

#endif
