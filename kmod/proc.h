/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_PROC_H
#define PINFOLD_PROC_H

#include "attempt.h"

/* Judges an open on procfs by the process that it describes. It waives causes, so call it first. */
void pinfold_proc_judge(const struct pinfold_label *label, struct pinfold_attempt *attempt);

#endif
