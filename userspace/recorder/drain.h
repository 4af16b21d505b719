/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Moves records from the kernel, by way of the loader, to a log. */
#ifndef PINFOLD_RECORDER_DRAIN_H
#define PINFOLD_RECORDER_DRAIN_H

#include "recorder/recording.h"

enum pinfold_drain_outcome {
	PINFOLD_DRAIN_FAILED = -1,
	PINFOLD_DRAIN_IDLE, /* the loader will say when there is more */
	PINFOLD_DRAIN_SOON, /* let some records gather, and take another turn */
	PINFOLD_DRAIN_AGAIN, /* take another turn at once */
	PINFOLD_DRAIN_ENDED, /* the log is complete, and the label is gone */
};

/*
 * Stores one batch, or the start of one, in the open log. The kernel forgets
 * records only when told that they are in the file, as the next turn does.
 */
enum pinfold_drain_outcome pinfold_drain_turn(struct pinfold_recording *recording,
					      struct pinfold_error *err);

#endif
