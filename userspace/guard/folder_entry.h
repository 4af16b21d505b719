/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A name in a folder, where the label can change things while the checker works.
 * The checker has rights that the label lacks, so nothing here follows a link.
 */
#ifndef PINFOLD_GUARD_FOLDER_ENTRY_H
#define PINFOLD_GUARD_FOLDER_ENTRY_H

#include <sys/stat.h>

#include "guard/change.h"

struct pinfold_folder_entry {
	int folder;
	char *name;
	struct stat folder_status;
	struct stat status; /* of the file, once it has been read; zeroed if there is none */
};

#define PINFOLD_FOLDER_ENTRY_INIT { .folder = -1 }

/* Opens the folder of the absolute @path, which is looked up beneath the descriptor @base. */
int pinfold_folder_entry_open(struct pinfold_folder_entry *entry, int base, const char *path,
			      struct pinfold_error *why);
void pinfold_folder_entry_close(struct pinfold_folder_entry *entry);

#define __folder_entry __cleanup(pinfold_folder_entry_close)

/* A new string that identifies the entry, and stays the same if its folder is renamed. */
char *pinfold_folder_entry_key(const struct pinfold_folder_entry *entry);

/* Reads a regular file, or none. The caller frees the data. */
int pinfold_folder_entry_read(struct pinfold_folder_entry *entry, size_t limit,
			      struct pinfold_content *content, struct pinfold_error *why);

/* Fills in the status alone. */
int pinfold_folder_entry_stat(struct pinfold_folder_entry *entry, struct pinfold_error *why);

/* Whether the name still leads to the inode in @entry->status. */
bool pinfold_folder_entry_has_same_file(const struct pinfold_folder_entry *entry);

/* Returns a twin: a new file in the folder that has no name, so no label can have opened it. */
int pinfold_folder_entry_twin(const struct pinfold_folder_entry *entry,
			      const struct pinfold_content *content, mode_t mode,
			      struct pinfold_error *why);

/* Gives @twin the name, which must be free. */
int pinfold_folder_entry_fill(const struct pinfold_folder_entry *entry, int twin,
			      struct pinfold_error *why);

int pinfold_folder_entry_chmod_folder(const struct pinfold_folder_entry *entry, mode_t mode);

/* A new file beside an entry's, under a name that no label can change. */
struct pinfold_copy {
	const struct pinfold_folder_entry *entry;
	char *name; /* NULL once it has been placed */
	int fd;
	struct stat status;
};

#define PINFOLD_COPY_INIT { .fd = -1 }

/* It gets the times of the file that was read. Close it whatever the result. */
int pinfold_copy_make(struct pinfold_copy *copy, const struct pinfold_folder_entry *entry,
		      const struct pinfold_content *content, mode_t mode,
		      struct pinfold_error *why);

/* Puts it in place of the file that was read, if that is still there. */
int pinfold_copy_place(struct pinfold_copy *copy, struct pinfold_error *why);

/* Removes it, unless it was placed. */
void pinfold_copy_close(struct pinfold_copy *copy);

#define __copy __cleanup(pinfold_copy_close)

#endif
