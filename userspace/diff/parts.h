/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sorts the changes of a run by how they can be shown. */
#ifndef PINFOLD_DIFF_PARTS_H
#define PINFOLD_DIFF_PARTS_H

#include "diff/comparison.h"

struct pinfold_change_list {
	const struct pinfold_change **items;
	size_t count;
};

/* Starts out zeroed. */
struct pinfold_parts {
	/*
	 * `git apply` starts a patch's names at the top of the repository that it is run in, and
	 * skips the rest in silence. So this is that top, or the workspace if it is in no
	 * repository.
	 */
	char *top;
	bool sha256;
	struct pinfold_change_list inside, outside; /* @top; git can show these */
	struct pinfold_change_list unshown; /* git can't show these, or only in part */
	struct pinfold_change_list foreign; /* of the three above, those changed from outside too */
	struct pinfold_strv git_folders;
	size_t undone; /* paths that undo has restored since */
};

/* Takes the changes that lie within one of @paths, or all if there are none. */
void pinfold_parts_sort(struct pinfold_parts *parts, struct pinfold_account *account,
			const struct pinfold_strv *paths);
void pinfold_parts_release(struct pinfold_parts *parts);

#define __parts __cleanup(pinfold_parts_release)

/* "new", "changed" or "deleted". */
const char *pinfold_change_verb(const struct pinfold_change *change);

#endif
