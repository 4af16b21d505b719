/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps all that one of a label's calls may change. */
#ifndef PINFOLD_KEEPER_PREPARE_H
#define PINFOLD_KEEPER_PREPARE_H

#include "keeper/call.h"

/*
 * Adds the paths to @call, which must be settled whatever the result. Fails with ESTALE if they no
 * longer lead to the files that the kernel asked about.
 */
int pinfold_call_prepare(struct pinfold_keeper_state *state, struct pinfold_kept_call *call,
			 struct pinfold_error *why);

#endif
