/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Sets of paths that last from one of the user's runs to the next, where no label can reach them.
 * Each member is a symbolic link in a folder, so runs that overlap need no lock.
 */
#ifndef PINFOLD_SURVEY_REMEMBERED_H
#define PINFOLD_SURVEY_REMEMBERED_H

#include "rules/facts.h"

struct pinfold_remembered {
	const struct pinfold_facts *facts;
	int root;
	const char *name; /* of the set */
};

/* Adds the members to @paths, sorted. It creates nothing. */
void pinfold_remembered_list(const struct pinfold_remembered *set, struct pinfold_strv *paths);

/* Fails if the home can't be written. */
int pinfold_remembered_add(const struct pinfold_remembered *set, const char *path);
void pinfold_remembered_remove(const struct pinfold_remembered *set, const char *path);

#endif
