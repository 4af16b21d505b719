/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tracks one label's progress through a detection's steps, in a sliding window. */
#ifndef PINFOLD_DETECT_SEQUENCE_H
#define PINFOLD_DETECT_SEQUENCE_H

#include "detect/detection.h"
#include "detect/evidence.h"

struct pinfold_progress {
	struct pinfold_hit *hits; /* the step's latest records, oldest first */
	size_t count;
	/* The completion of this step that began latest, since that one expires last. */
	struct pinfold_evidence *evidence;
};

/* Starts out zeroed. */
struct pinfold_sequence {
	struct pinfold_progress steps[PINFOLD_STEPS_MAX];
};

/*
 * If @seen completes @detection, returns the evidence, which the caller must put. Otherwise
 * NULL. @home may be NULL.
 */
struct pinfold_evidence *pinfold_sequence_feed(struct pinfold_sequence *sequence,
					       const struct pinfold_detection *detection,
					       const struct pinfold_observation *seen,
					       const char *home);
void pinfold_sequence_release(struct pinfold_sequence *sequence);

/* A digest of one trait of a record, or 0 if it has no such trait. */
uint64_t pinfold_trait_digest(enum pinfold_trait trait, const struct pinfold_observation *seen,
			      const char *home);

#endif
