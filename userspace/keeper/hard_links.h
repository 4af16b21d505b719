/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A change in place to a file with several names changes each of them. */
#ifndef PINFOLD_KEEPER_HARD_LINKS_H
#define PINFOLD_KEEPER_HARD_LINKS_H

#include "keeper/call.h"

/*
 * Prepares the other kept names of @call's target. @now is that file's status, or NULL if no path
 * leads to it. The first time that it is needed, this searches the kept folders for hard links.
 * If a file that is about to be written has a name elsewhere, it is unshared, and this fails with ESTALE.
 */
int pinfold_hard_links_prepare(struct pinfold_keeper_state *state, struct pinfold_kept_call *call,
			       const struct pinfold_status *now, struct pinfold_intent intent,
			       struct pinfold_error *why);

#endif
