/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes the supervisor stand for its child: signals go down to it, and its stops come up. */
#ifndef PINFOLD_SUPERVISOR_SIGNALS_H
#define PINFOLD_SUPERVISOR_SIGNALS_H

#include "launch/run.h"

struct pinfold_signals;

/* Breaks the run's loop when its child has ended. */
struct pinfold_signals *pinfold_signals_watch(struct pinfold_run *run, struct pinfold_error *err);
void pinfold_signals_free(struct pinfold_signals *signals);

PINFOLD_DEFINE_CLEANUP(struct pinfold_signals *, pinfold_signals_free)
#define __signals __cleanup(pinfold_signals_freep)

#endif
