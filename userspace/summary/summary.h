/* SPDX-License-Identifier: GPL-2.0-only */
/* What the user is told when a run ends: nothing, after a clean one. */
#ifndef PINFOLD_SUMMARY_SUMMARY_H
#define PINFOLD_SUMMARY_SUMMARY_H

#include "launch/run.h"

/* The label has ended, and its log is complete. */
void pinfold_summary_print(const struct pinfold_run *run);

#endif
