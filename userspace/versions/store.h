/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The store holds one user's kept versions: a folder for each run, with its journal and contents.
 */
#ifndef PINFOLD_VERSIONS_STORE_H
#define PINFOLD_VERSIONS_STORE_H

#include "versions/journal.h"

#define PINFOLD_STORE_DAYS 14
#define PINFOLD_STORE_BYTES (8ULL << 30) /* unless the policy sets limits.versions */

struct pinfold_stored_run {
	char *folder;
	const char *label; /* points into @folder */
	uint64_t launched; /* nanoseconds since the epoch */
};

/* The runs whose versions haven't expired, oldest first. */
struct pinfold_stored_runs {
	struct pinfold_stored_run *items;
	size_t count;
};

void pinfold_store_list(const char *store, struct pinfold_stored_runs *runs);
void pinfold_stored_runs_clear(struct pinfold_stored_runs *runs);

#define __stored_runs __cleanup(pinfold_stored_runs_clear)

/* The folder that a run of @label gets if it is launched now. The caller frees it. */
char *pinfold_store_name_run(const char *store, const char *label);

/* What a run's journal says at its start. */
struct pinfold_run_header {
	char *workspace;
	uint64_t bytes; /* that the run takes in the store */
	bool changed; /* its label changed, or tried to change, something that is kept */
	bool too_new; /* a newer Pinfold wrote it */
	bool in_use; /* by its supervisor, or by undo */
};

/*
 * A run that can't be read has no workspace. Don't call it for a journal that the caller has open.
 */
void pinfold_store_read_header(const struct pinfold_stored_run *run,
			       struct pinfold_run_header *header);
void pinfold_run_header_release(struct pinfold_run_header *header);

#define __run_header __cleanup(pinfold_run_header_release)

/* Removes the runs that are past their age. */
void pinfold_store_expire(const char *store);

/* The bytes that all of the runs take. */
uint64_t pinfold_store_size(const char *store);

/*
 * Removes the oldest runs that aren't in use until the rest take at most @room, and returns what
 * those take. The run in the folder @spared, which may be NULL, is neither counted nor removed.
 * Nor, for a day, is one that is larger than the store's @limit: its label deleted that much.
 */
uint64_t pinfold_store_trim(const char *store, uint64_t room, uint64_t limit, const char *spared);

#endif
