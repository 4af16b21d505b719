/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user is told when a run ends: nothing, after a clean one. */
#ifndef PINFOLD_RUN_SUMMARY_H
#define PINFOLD_RUN_SUMMARY_H

#include "run/run.h"

/* The label has ended, and its log is complete. */
void pinfold_summary_print(const struct pinfold_run *run);

#endif
