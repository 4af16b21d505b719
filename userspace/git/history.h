/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds denied files that a label could still read from git's history. */
#ifndef PINFOLD_GIT_HISTORY_H
#define PINFOLD_GIT_HISTORY_H

#include "rules/facts.h"
#include "rules/rulebook.h"

/*
 * Adds their names in the workspace's repository to @held. Unless @thorough, only the
 * index and the newest commits are searched.
 */
void pinfold_history_find_denied(const struct pinfold_facts *facts,
				 const struct pinfold_rulebook *book, bool thorough,
				 struct pinfold_strv *held);

#endif
