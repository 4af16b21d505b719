/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a protected name holds: a file, a symbolic link, or nothing. No link is followed. */
#ifndef PINFOLD_HELD_FILE_H
#define PINFOLD_HELD_FILE_H

#include "git/object_reader.h"
#include "kernel/kernel.h"
#include "versions/tree.h"

#define PINFOLD_HELD_BYTES_MAX (16 << 20)

/* Zeroed, it is nothing. The content of a link is its text. */
struct pinfold_held_file {
	mode_t mode;
	int64_t mtime;
	struct pinfold_content content;
};

void pinfold_held_file_clear(struct pinfold_held_file *file);
struct pinfold_held_file pinfold_held_file_copy(const struct pinfold_held_file *file);

#define __held_file __cleanup(pinfold_held_file_clear)

/* Returns an O_PATH descriptor; or -1, with ENOENT if neither a file nor a link is there. */
int pinfold_held_file_open(struct pinfold_tree *tree, const char *path);

/* Reads such a descriptor, or nothing for -1. Fails with EFBIG past the limit. */
int pinfold_held_file_read(struct pinfold_held_file *file, int handle, struct pinfold_error *err);
/* Both. */
int pinfold_held_file_load(struct pinfold_held_file *file, struct pinfold_tree *tree,
			   const char *path, struct pinfold_error *err);

/* The label that is to hold a file. */
struct pinfold_holder {
	struct pinfold_kernel *kernel;
	uint64_t label_id;
};

/* Makes @path hold @file, in a new inode and in one step. It is held unless @holder is NULL. */
int pinfold_held_file_put(const struct pinfold_held_file *file, struct pinfold_tree *tree,
			  const char *path, const struct pinfold_holder *holder,
			  struct pinfold_error *err);

/* Waits until what @path holds is on the disk. */
void pinfold_held_file_sync(struct pinfold_tree *tree, const char *path);

/* Whether the two have the same bytes, and are of the same kind in git's eyes. */
bool pinfold_held_file_equal(const struct pinfold_held_file *a, const struct pinfold_held_file *b);

/* A new string that is the same for files that are equal. */
char *pinfold_held_file_digest(const struct pinfold_held_file *file);

/* Adds the names of the blobs, under both hashes, that git would check out as @file. */
void pinfold_held_file_ids(const struct pinfold_held_file *file, struct pinfold_strv *ids);

#endif
