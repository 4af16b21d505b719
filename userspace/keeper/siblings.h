/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A process that has deleted many files in a row is most likely `rm -r`. The other files of the
 * folder that it is in are then kept ahead of time, so that it need not ask about each.
 */
#ifndef PINFOLD_KEEPER_SIBLINGS_H
#define PINFOLD_KEEPER_SIBLINGS_H

#include "keeper/call.h"

/* Starts out zeroed. */
struct pinfold_streak {
	uint32_t pid;
	size_t length; /* deletions in a row */
	unsigned int misses; /* guesses that were wrong; each makes the next need a longer streak */
};

/* Counts @call, which has been prepared, and adds siblings to it if the streak is long enough. */
void pinfold_siblings_prepare(struct pinfold_keeper_state *state, struct pinfold_streak *streak,
			      struct pinfold_kept_call *call);

/* Call it once the kernel lets no more siblings be deleted. Returns whether the folder is empty. */
bool pinfold_siblings_conclude(struct pinfold_keeper_state *state, struct pinfold_streak *streak,
			       const struct pinfold_kept_call *call);

#endif
