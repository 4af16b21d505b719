/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The guarded files and the folders that this run made, and so may remove. */
#ifndef PINFOLD_GUARD_MADE_H
#define PINFOLD_GUARD_MADE_H

#include "guard/folder_entry.h"

/* Starts out zeroed. */
struct pinfold_made {
	json_t *files; /* key of a folder entry -> two versions of the file that the label made */
	json_t *folders; /* a set of identities */
};

/* Also true if @entry, which has been read, holds no file. */
bool pinfold_made_has_file(const struct pinfold_made *made,
			   const struct pinfold_folder_entry *entry);

/*
 * Notes two versions, because either may end up at the name: the label's call can still
 * fail, and a file that arrives by a hard link is replaced with its twin.
 */
void pinfold_made_add_file(struct pinfold_made *made, const struct pinfold_folder_entry *entry,
			   const struct stat *one, const struct stat *other);

/* @folder is a descriptor. A folder is still recognised after a rename. */
bool pinfold_made_has_folder(const struct pinfold_made *made, int folder);
void pinfold_made_add_folder(struct pinfold_made *made, int folder);

void pinfold_made_clear(struct pinfold_made *made);

#endif
