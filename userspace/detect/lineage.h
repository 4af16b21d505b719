/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tracks a detection with "lineage: true", whose progress passes from a process to its children. */
#ifndef PINFOLD_DETECT_LINEAGE_H
#define PINFOLD_DETECT_LINEAGE_H

#include "detect/detection.h"
#include "detect/evidence.h"

/* Starts out zeroed. */
struct pinfold_lineage {
	struct pinfold_process *processes;
};

/*
 * If @seen completes @detection, returns the evidence, which the caller must put. Otherwise
 * NULL.
 */
struct pinfold_evidence *pinfold_lineage_feed(struct pinfold_lineage *lineage,
					      const struct pinfold_detection *detection,
					      const struct pinfold_observation *seen);
void pinfold_lineage_release(struct pinfold_lineage *lineage);

#endif
