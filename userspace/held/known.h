/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Content is known if the developer has had it at that name: in the file itself, in the
 * workspace's file of the same name, or in one of their own commits.
 */
#ifndef PINFOLD_HELD_KNOWN_H
#define PINFOLD_HELD_KNOWN_H

#include "held/record.h"
#include "held/repositories.h"

/* Starts out zeroed, but for the first two, which are borrowed. */
struct pinfold_known {
	struct pinfold_held_repositories *repositories;
	struct pinfold_tree *tree;
	json_t *had; /* the set of "MODE ID PATH" */
};

/* Notes what @path holds while no label has touched it. */
void pinfold_known_add(struct pinfold_known *known, const char *path,
		       const struct pinfold_held_file *file);
bool pinfold_known_had(const struct pinfold_known *known, const char *path, unsigned int mode,
		       const char *id);

/* Whether the held content of @record is known. */
bool pinfold_known_has(struct pinfold_known *known, const struct pinfold_held_record *record);

enum pinfold_removal {
	PINFOLD_REMOVAL_LOSES, /* content that no commit of the developer's has */
	PINFOLD_REMOVAL_NEW, /* git can bring the file back, and each of those commits has one */
	PINFOLD_REMOVAL_KNOWN,
};

/* Judges removing the earlier file of @record. */
enum pinfold_removal pinfold_known_judge_removal(struct pinfold_known *known,
						 const struct pinfold_held_record *record);

void pinfold_known_clear(struct pinfold_known *known);

#endif
