/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A label that has made many files in a row is most likely unpacking. In a folder that it made,
 * it may then go on for a second with no question, and the kernel tells of each file afterwards.
 */
#ifndef PINFOLD_KEEPER_BURST_H
#define PINFOLD_KEEPER_BURST_H

#include "keeper/call.h"

/* Starts out zeroed. */
struct pinfold_burst {
	size_t made; /* names, since the label last moved or removed one */
	bool refused; /* no more begin */
	bool live; /* the journal says that files may be missing from it */
};

/* Counts @call. Returns whether it makes a name, after enough others. */
bool pinfold_burst_count(struct pinfold_burst *burst, const struct pinfold_kept_call *call);

/* Returns whether @folder, which is @call's, can have a burst. If so, its note is queued. */
bool pinfold_burst_begin(struct pinfold_keeper_state *state, struct pinfold_burst *burst,
			 const struct pinfold_kept_call *call, const char *folder);

/* Call it when the kernel has no notice left, and will make no more. */
void pinfold_burst_end(struct pinfold_keeper_state *state, struct pinfold_burst *burst);

#endif
