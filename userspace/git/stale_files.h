/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the protected files whose entry in git's index a run changed, and which no longer
 * match that entry. Git updates the index even when it can't write the file, and a label
 * can put any content in the index.
 */
#ifndef PINFOLD_GIT_STALE_FILES_H
#define PINFOLD_GIT_STALE_FILES_H

#include <jansson.h>

#include "git/findings.h"

/* Looks up a path's PINFOLD_RIGHT_* bits. It is called for each entry of an index. */
struct pinfold_rights_source {
	unsigned int (*rights_of)(void *data, const char *path);
	void *data;
};

/* Starts out zeroed, but for @root and @source. */
struct pinfold_stale {
	int root;
	struct pinfold_rights_source source;
	json_t *indexes; /* git folder -> its protected entries, as the run found them */
	bool overflowed;
};

/* Call it before each change to the index in @git_dir. */
void pinfold_stale_add(struct pinfold_stale *stale, const char *git_dir);
void pinfold_stale_find(const struct pinfold_stale *stale, struct pinfold_git_findings *findings);
void pinfold_stale_clear(struct pinfold_stale *stale);

#endif
