/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A live run's part of the store, which this holds to the store's size. A "first" version is one
 * that the label didn't make, and is never given up. The label's own are "middle" versions.
 */
#ifndef PINFOLD_KEEPER_RUN_STORE_H
#define PINFOLD_KEEPER_RUN_STORE_H

#include "keeper/syncer.h"
#include "versions/journal.h"

enum pinfold_content_state {
	PINFOLD_CONTENT_IN_PLACE, /* its bytes are only in the inode, wherever that is now */
	PINFOLD_CONTENT_LINKED,
	PINFOLD_CONTENT_COPIED,
	PINFOLD_CONTENT_GONE,
};

struct pinfold_stored_content {
	uint64_t size; /* that it takes in the store */
	enum pinfold_content_state state;
	bool first;
};

struct pinfold_run_store {
	const char *store; /* borrowed */
	char *folder;
	const char *workspace; /* borrowed */
	struct pinfold_version about; /* the workspace's status, and the command as its text */
	uint64_t limit; /* of the whole store, in bytes */

	int run; /* -1 until the folder could be made */
	struct pinfold_journal journal;
	struct pinfold_syncer syncer;
	uint64_t start_size; /* of the journal with its first note, if that could be written */
	uint64_t synced_size; /* of the journal, when it was last given to the syncer */

	struct pinfold_stored_content *contents; /* by number; 0 is unused */
	size_t content_count;
	uint64_t bytes, middle_bytes, first_copy_bytes;
	uint64_t other_bytes; /* of other runs */
	uint64_t others_read; /* when, in milliseconds; 0: never */
	bool others_in_use; /* they couldn't be made to fit then */
};

/* Fill in the fields up to @limit first. It may fail here, and is then tried again when needed. */
void pinfold_run_store_start(struct pinfold_run_store *store);
void pinfold_run_store_release(struct pinfold_run_store *store);

/* Writes the journal's queued notes. These functions word @why for the agent and its user. */
int pinfold_run_store_write(struct pinfold_run_store *store, struct pinfold_error *why);

/* Returns a new number, whose state is PINFOLD_CONTENT_IN_PLACE. */
uint64_t pinfold_run_store_number(struct pinfold_run_store *store);
void pinfold_run_store_make_first(struct pinfold_run_store *store, uint64_t number);

/* The file whose bytes a number stands for. */
struct pinfold_source_file {
	int folder; /* -1 if the store's own link is its only name */
	const char *name;
	const struct pinfold_status *status;
};

/* Brings @file into the store, as a link if @may_link and that can be done. */
int pinfold_run_store_take(struct pinfold_run_store *store, uint64_t number,
			   struct pinfold_source_file file, bool may_link,
			   struct pinfold_error *why);

/* Removes a number's file, and gives it @state. */
void pinfold_run_store_drop(struct pinfold_run_store *store, uint64_t number,
			    enum pinfold_content_state state);

/* Begins to write what is new to the disk. */
void pinfold_run_store_sync(struct pinfold_run_store *store);

#endif
