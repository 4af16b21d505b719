/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sums up what a run did to a git folder, whose files would mean nothing in a patch. */
#ifndef PINFOLD_DIFF_GIT_FOLDER_H
#define PINFOLD_DIFF_GIT_FOLDER_H

#include "versions/account.h"

/* Adds lines about refs, commits and settings to @lines. They are not escaped. */
void pinfold_git_folder_describe(struct pinfold_account *account, const char *git_dir,
				 struct pinfold_strv *lines);

#endif
