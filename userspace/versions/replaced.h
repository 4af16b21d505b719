/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps what undo or redo is about to replace, so that the other can bring it back. */
#ifndef PINFOLD_VERSIONS_REPLACED_H
#define PINFOLD_VERSIONS_REPLACED_H

#include "versions/job.h"

/* Changes only the store. */
int pinfold_replaced_keep(struct pinfold_job *job, struct pinfold_error *err);

#endif
