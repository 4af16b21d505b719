/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_PROC_H
#define PINFOLD_PROC_H

#include "request.h"

/* Amends a request to open a file on procfs by whose process the file describes. */
void pinfold_proc_judge(const struct pinfold_label *label, struct pinfold_request *request);

#endif
