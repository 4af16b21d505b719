/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The refs of a git folder, before a run or now. They are read without git, which may reject it. */
#ifndef PINFOLD_SUMMARY_REF_TABLE_H
#define PINFOLD_SUMMARY_REF_TABLE_H

#include <jansson.h>

#include "summary/state.h"

/*
 * Returns an object that maps "HEAD" and each name under "refs/" to an object's name, or to
 * "ref: NAME". A ref that can't be read, or that holds anything else, is left out.
 */
json_t *pinfold_ref_table_read(struct pinfold_account *account, const char *git_dir,
			       enum pinfold_moment moment);

/* The name that the symbolic ref with @value stands for; NULL if @value is an object's name. */
const char *pinfold_ref_target(const char *value);

#endif
