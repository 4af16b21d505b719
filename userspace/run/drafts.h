/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Git writes a few guarded files in place. The supervisor creates such a file for it
 * as a draft, which the label may write and nobody can read. When the draft is closed,
 * a checked and readable copy takes its place, or it is removed.
 */
#ifndef PINFOLD_RUN_DRAFTS_H
#define PINFOLD_RUN_DRAFTS_H

#include "guard/slot.h"
#include "run/run.h"

struct pinfold_drafts;

struct pinfold_drafts *pinfold_drafts_new(const struct pinfold_run *run);
/* Comes after the label has ended, and checks those that are left. */
void pinfold_drafts_free(struct pinfold_drafts *drafts);

/* Creates one at @target, whose path is @path. On success, takes over @target. */
int pinfold_drafts_add(struct pinfold_drafts *drafts, struct pinfold_slot *target, const char *path,
		       struct pinfold_error *why);

/* Checks those that have been closed. The event loop does so too. */
void pinfold_drafts_settle(struct pinfold_drafts *drafts);

#endif
