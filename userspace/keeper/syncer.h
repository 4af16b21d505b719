/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread that writes a run's copies and journal to the disk, so that no change waits for that. */
#ifndef PINFOLD_KEEPER_SYNCER_H
#define PINFOLD_KEEPER_SYNCER_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"

/* Starts out zeroed. */
struct pinfold_syncer {
	struct pinfold_buffer orders; /* that the thread hasn't been given yet */
	uint64_t last_folder; /* among those, as an order; or 0 */
	bool started;
	pthread_t thread;
	int pipe[2];
	int run, journal; /* borrowed */
};

/* Notes a content's new name in its folder, and if it @is_copy, its bytes. */
void pinfold_syncer_add(struct pinfold_syncer *syncer, uint64_t number, bool is_copy);

/* Has the copies written, and then the folder @run and the @journal. It doesn't wait for that. */
void pinfold_syncer_begin(struct pinfold_syncer *syncer, int run, int journal);

/* Waits until all that was begun is on the disk. */
void pinfold_syncer_finish(struct pinfold_syncer *syncer);

#endif
