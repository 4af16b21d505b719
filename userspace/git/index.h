/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Reads git's index, as gitformat-index(5) describes it. Git checks none of the paths in it.
 * `git ls-files` would not do for a check, because git can read the same file in several
 * ways, for example with threads, and a crafted index can give each way other entries.
 */
#ifndef PINFOLD_GIT_INDEX_H
#define PINFOLD_GIT_INDEX_H

#include <stdint.h>

#include "guard/change.h"
#include "util/buffer.h"

struct pinfold_index {
	struct pinfold_buffer name; /* of the current entry; empty in some of a split index */
	bool is_folder; /* in a sparse index. Its name ends in a slash */

	const uint8_t *data;
	size_t start; /* of the current entry */
	size_t hash_size;
	size_t at;
	size_t end; /* where the checksum begins */
	size_t name_bytes;
	uint32_t version;
	uint32_t left;
	struct pinfold_index_start *starts; /* entries that don't depend on the one before */
	size_t start_count;
	uint32_t count;
};

/* These return -1 for whatever git wouldn't have written. An empty file has no entries. */
int pinfold_index_open(struct pinfold_index *index, const struct pinfold_content *content,
		       size_t hash_size);
/* Returns 1, or 0 after the last entry. */
int pinfold_index_next(struct pinfold_index *index);
/*
 * Call it after the last entry. Makes sure that the extensions can't lead git to other
 * entries than those, and adds the paths that they hold to @paths.
 */
int pinfold_index_finish(struct pinfold_index *index, struct pinfold_strv *paths, bool *split);

void pinfold_index_close(struct pinfold_index *index);

/*
 * Adds what an index stages to @entries, and leaves out the file times that `git status` refreshes.
 * Returns -1 if @content is no index.
 */
int pinfold_index_staged(const struct pinfold_content *content, struct pinfold_buffer *entries);

#define __index __cleanup(pinfold_index_close)

#endif
