/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What labels have brought into one repository. A later run finds it among the commits, and must
 * not take it for the developer's own.
 */
#ifndef PINFOLD_HELD_FOREIGN_H
#define PINFOLD_HELD_FOREIGN_H

#include "held/file.h"
#include "held/store.h"

struct pinfold_foreign {
	char *folder; /* in the store; named after the git folder's inode, so a move keeps it */
	json_t *set; /* "ID NAME" for a blob at a path, or "ID" for an object that wasn't examined */
	struct pinfold_buffer unsaved;
};

/* Reads nothing yet. */
int pinfold_foreign_init(struct pinfold_foreign *foreign, const struct pinfold_held_store *store,
			 const char *git_dir);
int pinfold_foreign_load(struct pinfold_foreign *foreign);
void pinfold_foreign_clear(struct pinfold_foreign *foreign);

/* @name may be NULL. */
bool pinfold_foreign_has(const struct pinfold_foreign *foreign, const char *id, const char *name);
void pinfold_foreign_add(struct pinfold_foreign *foreign, const char *id, const char *name);
/* The developer has had or accepted @file at @name. */
void pinfold_foreign_trust(struct pinfold_foreign *foreign, const struct pinfold_held_file *file,
			   const char *name);
/* Returns once the changes are on the disk. */
int pinfold_foreign_save(struct pinfold_foreign *foreign, struct pinfold_error *err);

/* All of that for one file, in the repository around the @project folder. */
void pinfold_foreign_trust_path(const struct pinfold_held_store *store,
				const struct pinfold_held_file *file, const char *path,
				const char *project);

#endif
