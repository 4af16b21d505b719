/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A rename changes two paths, and for a folder each path beneath them. A file that stays among the
 * kept paths needs no copy, since its bytes are kept before anything else is done to it.
 */
#ifndef PINFOLD_KEEPER_MOVE_H
#define PINFOLD_KEEPER_MOVE_H

#include "keeper/call.h"

/* @source and @target are what the call's paths hold now. */
int pinfold_move_prepare(struct pinfold_keeper_state *state, struct pinfold_kept_call *call,
			 const struct pinfold_version *source, const struct pinfold_version *target,
			 struct pinfold_error *why);

#endif
