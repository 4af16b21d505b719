/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One name that a live run holds, from before the label's first change until it is settled. */
#ifndef PINFOLD_HELD_HOLD_H
#define PINFOLD_HELD_HOLD_H

#include "held/holds.h"
#include "held/known.h"

/* Git deletes a file and then makes it again, and a tool sets the mode after it has written. */
#define PINFOLD_HOLD_QUIET_MS 20

struct pinfold_hold {
	TAILQ_ENTRY(pinfold_hold) link;
	struct pinfold_held_record record;
	struct pinfold_call_paths loan; /* from the keeper */
	struct pinfold_status project; /* tells the project's folder from a new one in its place */
	int file; /* the held inode, if it has been seen; it may be moved from outside */
	uint64_t due; /* when to look at it, by pinfold_clock_ms(); 0 while it waits for review */
	enum pinfold_guard_format format; /* of its guard, if that can let it in */
	bool may_wait;
	bool made; /* as struct pinfold_held_guard says */
	bool was_open; /* when it was last read, so its inode may hold other bytes by now */
	bool restarting; /* its call is about to ask again */
};

struct pinfold_holds {
	struct pinfold_holds_config config;
	struct pinfold_held_guard guard;
	struct pinfold_held_store store;
	struct pinfold_tree tree;
	struct pinfold_held_repositories repositories;
	struct pinfold_known known;

	TAILQ_HEAD(, pinfold_hold) all;
	size_t count;
	bool any_due;
	json_t *introduced; /* path -> the digest of a file that the run put where there was none */
	json_t *removed; /* path -> its project, for the summary */
	struct pinfold_strv configs; /* in which a setting waits */
};

struct pinfold_hold *pinfold_hold_find(const struct pinfold_holds *holds, const char *path);

/* Takes over @record, which has a path and a project, and writes it to the store. */
struct pinfold_hold *pinfold_hold_add(struct pinfold_holds *holds,
				      struct pinfold_held_record *record,
				      struct pinfold_error *why);
/* The same for @path as it is now, which must not be held. */
struct pinfold_hold *pinfold_hold_open(struct pinfold_holds *holds, const char *path,
				       const struct pinfold_permit *permit,
				       struct pinfold_error *why);

/* Notes who is changing it, and has it looked at once that has been quiet for a moment. */
void pinfold_hold_touch(struct pinfold_holds *holds, struct pinfold_hold *hold, const char *writer);

/* Whether the run's label holds the file that @handle is open on. */
bool pinfold_hold_is_in_force(const struct pinfold_holds *holds, int handle);

/* Its name holds nothing of the label's any more. The second also removes its record. */
void pinfold_hold_free(struct pinfold_holds *holds, struct pinfold_hold *hold);
void pinfold_hold_close(struct pinfold_holds *holds, struct pinfold_hold *hold);

#endif
