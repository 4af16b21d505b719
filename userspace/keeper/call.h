/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One system call of a label's that changes kept paths, from the kernel's question to its end. */
#ifndef PINFOLD_KEEPER_CALL_H
#define PINFOLD_KEEPER_CALL_H

#include "keeper/paths.h"
#include "keeper/scope.h"

struct pinfold_kept_call {
	TAILQ_ENTRY(pinfold_kept_call) link;
	struct pinfold_record record; /* the question */
	char *target;
	char *source; /* NULL unless it is a link or a rename */
	char *exe, *text; /* NULL unless it has PINFOLD_CHANGE_HELD */
	struct pinfold_call_paths paths;
	uint64_t *siblings; /* the inodes of more files that it may delete, ascending */
	size_t sibling_count;
	bool bursts; /* the label may go on to make files in its folder unasked */
	bool refused;
};

/* What preparing a call works with. */
struct pinfold_keeper_state {
	struct pinfold_tree tree;
	struct pinfold_run_store store;
	struct pinfold_inodes inodes;
	struct pinfold_paths paths;
	struct pinfold_scope scope;
	uint64_t launched; /* nanoseconds since the epoch */
	bool names_found; /* see hard_links.h */
};

#endif
