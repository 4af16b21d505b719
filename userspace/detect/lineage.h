/* SPDX-License-Identifier: GPL-2.0-only */
/* How far each process of one label has got through steps that pass from parent to child. */
#ifndef PINFOLD_DETECT_LINEAGE_H
#define PINFOLD_DETECT_LINEAGE_H

#include "detect/detection.h"
#include "detect/evidence.h"

/* Starts out zeroed. */
struct pinfold_lineage {
	struct pinfold_process *processes;
};

/* Returns evidence for the caller to put, if @seen completes @detection. */
struct pinfold_evidence *pinfold_lineage_feed(struct pinfold_lineage *lineage,
					      const struct pinfold_detection *detection,
					      const struct pinfold_observation *seen);
void pinfold_lineage_release(struct pinfold_lineage *lineage);

#endif
