/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the journal's notes about one path add up to. */
#ifndef PINFOLD_VERSIONS_HISTORY_H
#define PINFOLD_VERSIONS_HISTORY_H

#include "versions/journal.h"

/* Starts out zeroed. Each note may be NULL. */
struct pinfold_history {
	/*
	 * What undo puts back: the last version that the label didn't make, so that an edit from
	 * outside survives. If that is older than the time asked for, the next version after that
	 * time.
	 */
	const struct pinfold_note *before;
	const struct pinfold_note *left; /* what the run left, if undo has replaced that */
	const struct pinfold_note *after; /* what the label, undo or redo last put there */
	const struct pinfold_note *restoring; /* the aim of an undo or redo that didn't finish */
	bool written; /* the label was allowed to write to a file there in place */
	bool unsettled; /* the label was allowed a change after @after */
};

/* Takes the path's notes in order. @since is as in struct pinfold_account_options. */
void pinfold_history_add(struct pinfold_history *history, const struct pinfold_note *note,
			 uint64_t since);

/*
 * Whether @now, which is @name in @folder, is the work of the label, undo or redo, as opposed
 * to an edit from outside. The label ended at @ended.
 */
bool pinfold_history_explains(const struct pinfold_history *history,
			      const struct pinfold_version *now, int folder, const char *name,
			      uint64_t ended);

/*
 * Whether @now is a new inode with the same content as @history->after, as after an editor's save.
 */
bool pinfold_history_was_rewritten(const struct pinfold_history *history,
				   const struct pinfold_version *now, int folder, const char *name);

#endif
