/* SPDX-License-Identifier: GPL-2.0-only */
/* A thread that writes a run's copies and journal to the disk, so that no change waits for that. */
#ifndef PINFOLD_KEEPER_SYNCER_H
#define PINFOLD_KEEPER_SYNCER_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"

/* Starts out zeroed. */
struct pinfold_syncer {
	struct pinfold_buffer numbers; /* of the copies that the thread hasn't been given yet */
	bool started;
	pthread_t thread;
	int pipe[2];
	int run, journal; /* borrowed */
};

void pinfold_syncer_add(struct pinfold_syncer *syncer, uint64_t number);

/* Has the copies written, and then the folder @run and the @journal. It doesn't wait for that. */
void pinfold_syncer_begin(struct pinfold_syncer *syncer, int run, int journal);

/* Waits until all that was begun is on the disk. */
void pinfold_syncer_finish(struct pinfold_syncer *syncer);

#endif
