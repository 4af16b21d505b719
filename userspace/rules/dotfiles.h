/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A home's hidden files and folders hold its secrets and what runs later, and
 * no list of them is complete. So only a grant that names one opens it.
 */
#ifndef PINFOLD_RULES_DOTFILES_H
#define PINFOLD_RULES_DOTFILES_H

#include "rules/facts.h"
#include "rules/rulebook.h"

/* Excepts them from each grant in @book that covers a home. It is safe to call this again. */
void pinfold_dotfiles_exclude(struct pinfold_rulebook *book, const struct pinfold_facts *facts);

#endif
