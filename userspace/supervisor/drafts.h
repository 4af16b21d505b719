/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Git writes a few guarded files in place. The supervisor creates such a file for it
 * as a draft, which the label may write and nobody can read. When the draft is closed,
 * a checked and readable copy takes its place, or it is removed.
 */
#ifndef PINFOLD_SUPERVISOR_DRAFTS_H
#define PINFOLD_SUPERVISOR_DRAFTS_H

#include "guard/folder_entry.h"
#include "kernel/kernel.h"

struct event_base;
struct pinfold_drafts;

/* Settle them all before you free() it. */
struct pinfold_drafts *pinfold_drafts_new(struct event_base *loop, struct pinfold_kernel *kernel,
					  uint64_t label_id, const struct pinfold_rulebook *book);

/* Creates one at @target, whose path is @path. On success, takes over @target. */
int pinfold_drafts_add(struct pinfold_drafts *drafts, struct pinfold_folder_entry *target,
		       const char *path, struct pinfold_error *why);

/* Checks those that have been closed. The event loop does so too. */
void pinfold_drafts_settle(struct pinfold_drafts *drafts);
/* Checks those that are still open too. A later write goes to a file that has no name. */
void pinfold_drafts_settle_all(struct pinfold_drafts *drafts);

#endif
