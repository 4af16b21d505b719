/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Protected files whose entry in git's index a run changed, and which no longer match it.
 * Git updates the index even when it can't write the file, and a label can put any content
 * there. Either side may be the one to keep, so the advice is only to look.
 */
#ifndef PINFOLD_GIT_STALE_H
#define PINFOLD_GIT_STALE_H

#include "survey/setup.h"

/* Starts out zeroed, but for @setup. */
struct pinfold_stale {
	const struct pinfold_setup *setup;
	json_t *indexes; /* git folder -> its protected entries, as the run found them */
	bool overflowed;
};

/* Comes before each change to the index in @git_dir. */
void pinfold_stale_add(struct pinfold_stale *stale, const char *git_dir);
void pinfold_stale_print(const struct pinfold_stale *stale);
void pinfold_stale_clear(struct pinfold_stale *stale);

#endif
