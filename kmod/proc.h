/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_PROC_H
#define PINFOLD_PROC_H

#include "request.h"

/* Judges an open on procfs by whose process the file describes. Call it before any other judge. */
void pinfold_proc_judge(const struct pinfold_label *label, struct pinfold_request *request);

#endif
