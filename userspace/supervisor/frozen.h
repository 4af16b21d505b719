/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the user when the label is frozen, which would otherwise look like a hang. */
#ifndef PINFOLD_SUPERVISOR_FROZEN_H
#define PINFOLD_SUPERVISOR_FROZEN_H

#include "launch/run.h"

struct pinfold_frozen;

struct pinfold_frozen *pinfold_frozen_watch(struct pinfold_run *run, struct pinfold_error *err);
void pinfold_frozen_free(struct pinfold_frozen *frozen);

PINFOLD_DEFINE_CLEANUP(struct pinfold_frozen *, pinfold_frozen_free)
#define __frozen __cleanup(pinfold_frozen_freep)

#endif
