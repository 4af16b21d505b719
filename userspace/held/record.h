/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The store of one user's held files has a record for each. Documentation/review.md has the format.
 */
#ifndef PINFOLD_HELD_RECORD_H
#define PINFOLD_HELD_RECORD_H

#include "held/file.h"
#include "held/store.h"

/* Ends the name of a file beside a record, with the digest of what `pinfold review` has shown. */
#define PINFOLD_HELD_SHOWN ".shown"

enum pinfold_held_kind {
	PINFOLD_HELD_FILE,
	PINFOLD_HELD_SETTING, /* a value for the key @detail in git's configuration at @path */
	PINFOLD_HELD_COMMITTED, /* content for @path in the index, or in the commits of @detail */
};

enum pinfold_held_state {
	PINFOLD_HELD_LIVE, /* @path may hold a label's content */
	PINFOLD_HELD_WAITING, /* only the record has it */
	PINFOLD_HELD_UNDONE, /* likewise, and its run was undone */
};

/* Starts out zeroed. Any string but the path may be NULL. */
struct pinfold_held_record {
	enum pinfold_held_kind kind;
	enum pinfold_held_state state;
	char *path, *detail;
	char *project; /* the folder that the name belongs to */
	char *workspace, *label, *writer; /* of the latest change */
	char *holder; /* the label of @run */
	char *rule, *reason;
	uint64_t run; /* see pinfold_held_store_join() */
	bool plain; /* the name isn't protected: a held file is on its way from or to one that is */
	bool ready; /* @held is filled in, and can be reviewed */
	bool hidden; /* git is kept from taking the earlier file */
	bool conflicted; /* by making that unreadable; not stored */
	bool resumed; /* it was waiting when its latest run began */
	struct pinfold_held_file earlier, held;
};

void pinfold_held_record_clear(struct pinfold_held_record *record);

#define __held_record __cleanup(pinfold_held_record_clear)

/* Starts out zeroed. */
struct pinfold_held_records {
	struct pinfold_held_record *items;
	size_t count;
};

/* Moves @record to the end of @records. */
void pinfold_held_records_take(struct pinfold_held_records *records,
			       struct pinfold_held_record *record);
void pinfold_held_records_sort(struct pinfold_held_records *records);
void pinfold_held_records_clear(struct pinfold_held_records *records);

#define __held_records __cleanup(pinfold_held_records_clear)

/* Lists the records by path. One that a newer Pinfold wrote is left out. */
void pinfold_held_store_list(const struct pinfold_held_store *store,
			     struct pinfold_held_records *records);

/* The file that @record is kept in. Its kind, path and detail decide that. The caller frees it. */
char *pinfold_held_record_place(const struct pinfold_held_store *store,
				const struct pinfold_held_record *record);
/* Reads the record that is in the place of @key. Returns false if there is none. */
bool pinfold_held_record_read(const struct pinfold_held_store *store,
			      const struct pinfold_held_record *key,
			      struct pinfold_held_record *record);
/* Unless @record is plain, it is on the disk when this returns. */
int pinfold_held_record_write(const struct pinfold_held_store *store,
			      const struct pinfold_held_record *record, struct pinfold_error *err);
void pinfold_held_record_remove(const struct pinfold_held_store *store,
				const struct pinfold_held_record *record);

#endif
