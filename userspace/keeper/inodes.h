/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the keeper knows about a regular file, whatever its name: its content's number, and its
 * names.
 */
#ifndef PINFOLD_KEEPER_INODES_H
#define PINFOLD_KEEPER_INODES_H

#include "keeper/run_store.h"
#include "util/strv.h"

/* How a file's bytes must be kept through a change. */
enum pinfold_need {
	PINFOLD_NEED_NOTHING, /* the change leaves them in the inode, at a kept path */
	PINFOLD_NEED_LINK, /* the inode goes away; a copy does too */
	PINFOLD_NEED_COPY,
};

struct pinfold_inode {
	struct pinfold_status status; /* when it was last kept, with the number then, or 0 */
	bool ctime_was_old; /* so any later change shows in it */
	bool was_alone; /* it had one name until the label linked it */
	struct pinfold_strv names; /* kept paths that it has had while it had several names */
	struct pinfold_inode *next; /* with the same inode number */
};

/* Starts out zeroed, but for @store. */
struct pinfold_inodes {
	struct pinfold_run_store *store;
	void *by_number; /* a tree of lists, for tsearch() */
};

void pinfold_inodes_clear(struct pinfold_inodes *inodes);

/* The first of the files that have the inode number @inode, or NULL. */
struct pinfold_inode *pinfold_inodes_find(const struct pinfold_inodes *inodes, uint64_t inode);

void pinfold_inodes_add_name(struct pinfold_inodes *inodes, const struct pinfold_status *status,
			     const char *path);

/* Notes that the label is about to link the file at @path. */
void pinfold_inodes_add_link(struct pinfold_inodes *inodes, const struct pinfold_status *status,
			     const char *path);

/* Returns the number that stands for the present bytes of a file. */
uint64_t pinfold_inodes_number(struct pinfold_inodes *inodes, const struct pinfold_status *status);

/*
 * Does what @need asks, if any version stands for the file's present bytes. Sets *@linked to
 * their number if it made a link.
 */
int pinfold_inodes_secure(struct pinfold_inodes *inodes, struct pinfold_source_file file,
			  enum pinfold_need need, uint64_t *linked, struct pinfold_error *why);

/* What the store's link to the file with the number @inode leads to: all zero if it has none. */
struct pinfold_status pinfold_inodes_linked(const struct pinfold_inodes *inodes, uint64_t inode);

/* Replaces each of the store's links to a file with the number @inode by a copy. */
int pinfold_inodes_detach(struct pinfold_inodes *inodes, uint64_t inode, struct pinfold_error *why);

#endif
