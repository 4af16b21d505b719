/* SPDX-License-Identifier: GPL-2.0-only */
/* The guarded files and the repositories that this run made, and so may remove. */
#ifndef PINFOLD_GUARD_MADE_H
#define PINFOLD_GUARD_MADE_H

#include "guard/folder_entry.h"

/* Starts out zeroed. */
struct pinfold_made {
	json_t *files; /* place -> the last two versions of a file that the label made there */
	json_t *repositories; /* the set of their git folders */
};

/* Also true if @entry, which has been read, holds no file. */
bool pinfold_made_has_file(const struct pinfold_made *made,
			   const struct pinfold_folder_entry *entry);

/* Either may be the one that stays: the call can yet fail, and a link gives way to its twin. */
void pinfold_made_add_file(struct pinfold_made *made, const struct pinfold_folder_entry *entry,
			   const struct stat *one, const struct stat *other);

/* Also true if the folder @path, from @folder, has no HEAD and so is no repository yet. */
bool pinfold_made_has_repository(const struct pinfold_made *made, int folder, const char *path);
void pinfold_made_add_repository(struct pinfold_made *made, int git_dir);

void pinfold_made_clear(struct pinfold_made *made);

#endif
