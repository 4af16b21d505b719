/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A draft is a guarded file that a label writes in place, and that nothing obeys yet. When it
 * is closed, its content is checked, and it is removed if that fails. There are two kinds:
 *
 * - The supervisor creates it, with a mode that lets the label write it and nobody read it.
 * - The label creates it, as it must if it opens with O_EXCL. That is done only for a file
 *   named HEAD, which a blocker (git/blocker.h) makes harmless meanwhile. After a refusal,
 *   the blocker stays until the label has ended.
 */
#ifndef PINFOLD_SUPERVISOR_DRAFTS_H
#define PINFOLD_SUPERVISOR_DRAFTS_H

#include "guard/folder_entry.h"
#include "keeper/keeper.h"

struct event_base;
struct pinfold_drafts;

struct pinfold_drafts *pinfold_drafts_new(struct event_base *loop, struct pinfold_kernel *kernel,
					  uint64_t label_id, const struct pinfold_rulebook *book,
					  struct pinfold_keeper *keeper);
/* Leaves any draft that wasn't checked as it is: unreadable, or with its blocker. */
void pinfold_drafts_free(struct pinfold_drafts *drafts);

/* Creates a draft at @target, whose path is @path. On success, takes over @target. */
int pinfold_drafts_add(struct pinfold_drafts *drafts, struct pinfold_folder_entry *target,
		       const char *path, struct pinfold_error *why);
/* Likewise, but adds a blocker and leaves it to the label to create the file, once. */
int pinfold_drafts_expect(struct pinfold_drafts *drafts, struct pinfold_folder_entry *target,
			  const char *path, struct pinfold_error *why);

/* Checks those that have been closed. The event loop does so too. */
void pinfold_drafts_settle(struct pinfold_drafts *drafts);
/* Also checks the open ones that the supervisor created. A later write goes to an unlinked file. */
void pinfold_drafts_finish(struct pinfold_drafts *drafts);
/* Checks the rest. Call it only once the label has ended: until then it could still create one. */
void pinfold_drafts_conclude(struct pinfold_drafts *drafts);

#endif
