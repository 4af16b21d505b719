/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The files that an index or a commit holds, and the names that git would give to other files. */
#ifndef PINFOLD_GIT_TRACKED_H
#define PINFOLD_GIT_TRACKED_H

#include <stdint.h>

#include "util/strv.h"

#define PINFOLD_GIT_HASH_DIGITS_MAX 64

struct pinfold_tracked_file {
	char *name; /* from the top of the work tree */
	char hash[PINFOLD_GIT_HASH_DIGITS_MAX + 1];
	bool unwatched; /* marked assume-unchanged or skip-worktree */

	/* Of the file, when git last found that it matched @hash. Zero if that is unknown. */
	uint32_t size;
	int64_t mtime;
};

/* Starts out zeroed. Each way to fill it returns 0, or -1 and leaves it empty. */
struct pinfold_tracked {
	struct pinfold_tracked_file *files; /* sorted by name */
	size_t count;
};

/* Reads the index that @fd reads, without starting git. Fails for a split one. */
int pinfold_tracked_read_index(struct pinfold_tracked *tracked, int fd, size_t hash_size);
/* Asks git for the index in @git_dir, which gives no sizes or times. */
int pinfold_tracked_list_index(struct pinfold_tracked *tracked, const char *git_dir);
/* Lists those of @names that @commit has, and perhaps its other files too. */
int pinfold_tracked_list_commit(struct pinfold_tracked *tracked, const char *git_dir,
				const char *commit, const struct pinfold_strv *names);
void pinfold_tracked_clear(struct pinfold_tracked *tracked);

const struct pinfold_tracked_file *pinfold_tracked_find(const struct pinfold_tracked *tracked,
							const char *name);
/* Whether any name begins with @prefix. */
bool pinfold_tracked_has_prefix(const struct pinfold_tracked *tracked, const char *prefix);

/* Adds the hash of each regular file at the absolute @paths to @hashes; or none, if git fails. */
void pinfold_tracked_hash_files(const char *git_dir, const struct pinfold_strv *paths,
				struct pinfold_strv *hashes);

#endif
