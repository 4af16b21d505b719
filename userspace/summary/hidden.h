/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the changes that can run and that `git status` won't show, or that are easy to miss. */
#ifndef PINFOLD_SUMMARY_HIDDEN_H
#define PINFOLD_SUMMARY_HIDDEN_H

#include "rules/rulebook.h"
#include "summary/item.h"
#include "summary/projects.h"

/*
 * @flags has the flag rule, or NULL, for each change of the account. So that no file is listed
 * twice, this clears those of the changes that it tells of.
 */
void pinfold_hidden_find(struct pinfold_projects *projects, const struct pinfold_rule **flags,
			 struct pinfold_review_items *found);

#endif
