/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the file that tells the agent of its latest denials, by following the label's log. */
#ifndef PINFOLD_RUN_LATEST_H
#define PINFOLD_RUN_LATEST_H

#include "run/run.h"

#define PINFOLD_DENIALS_VARIABLE "PINFOLD_DENIALS"

struct pinfold_latest;

struct pinfold_latest *pinfold_latest_watch(const struct pinfold_run *run,
					    struct pinfold_error *err);
void pinfold_latest_free(struct pinfold_latest *latest);

PINFOLD_DEFINE_CLEANUP(struct pinfold_latest *, pinfold_latest_free)
#define __latest __cleanup(pinfold_latest_freep)

#endif
