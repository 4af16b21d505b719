/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The keeper answers the kernel's questions about keeping. It says yes once the store has the
 * earlier state, and notes the result when the call has ended. Calls that could touch the same
 * file take turns, so that each finds what the last one left.
 */
#ifndef PINFOLD_KEEPER_KEEPER_H
#define PINFOLD_KEEPER_KEEPER_H

#include "kernel/questions.h"
#include "kernel/record.h"
#include "keeper/call.h"
#include "keeper/file_facts.h"

struct pinfold_keeper;

/* The strings are borrowed, but for @command. */
struct pinfold_keeper_config {
	const char *store;
	const char *label_name;
	const char *workspace;
	const char *command;
	/* The rules in force, and the store's size. They need only last until the next event. */
	struct pinfold_scope (*scope)(void *data, uint64_t *store_bytes);
	void (*answer)(void *data, uint64_t question, const struct pinfold_answer *answer);
	/*
	 * Judges a call whose turn has come, before anything is kept. Returns 0; or -1 to refuse it,
	 * with ESTALE to have it ask again; or 1 to allow it and pass the reason on. May be NULL.
	 */
	int (*admit)(void *data, const struct pinfold_kept_call *call, struct pinfold_error *why);
	/* Whether @admit would allow any new file in @folder, and needn't hear of it. May be NULL. */
	bool (*admits_all)(void *data, const char *folder);
	struct pinfold_file_facts files;
	void *data;
};

struct pinfold_keeper *pinfold_keeper_new(const struct pinfold_keeper_config *config);
void pinfold_keeper_free(struct pinfold_keeper *keeper);

/* The run's folder in the store. */
const char *pinfold_keeper_folder(const struct pinfold_keeper *keeper);

/* Answers @question now, or after a later pinfold_keeper_update(). It may be a burst's notice. */
void pinfold_keeper_ask(struct pinfold_keeper *keeper, const struct pinfold_event *question);

/* Takes the kernel's list of unfinished calls, which must be newer than the last answer. */
void pinfold_keeper_update(struct pinfold_keeper *keeper, const uint64_t *unfinished, size_t count);

enum pinfold_keeper_work {
	PINFOLD_KEEPER_IDLE,
	PINFOLD_KEEPER_FOLLOWS, /* calls, a burst or open files, or has notes to write to the disk */
	PINFOLD_KEEPER_HOLDS_UP, /* a call waits for its turn */
};

/*
 * Settles files that have been closed, and syncs the store. Call it, and update, until it is idle.
 */
enum pinfold_keeper_work pinfold_keeper_tick(struct pinfold_keeper *keeper);

/* Starts no more bursts. Returns whether one may still have notices. */
bool pinfold_keeper_refuse_bursts(struct pinfold_keeper *keeper);

/* Call it before the supervisor changes @path for the label. Otherwise that is an outside edit. */
void pinfold_keeper_expect(struct pinfold_keeper *keeper, const char *path);

/*
 * Keeps what @path holds, and then nothing more of it until it is taken back: a held file's
 * content must stay out of the store, from which undo or redo could install it.
 */
int pinfold_keeper_lend(struct pinfold_keeper *keeper, const char *path,
			struct pinfold_call_paths *loan, struct pinfold_error *why);
void pinfold_keeper_take_back(struct pinfold_keeper *keeper, struct pinfold_call_paths *loan);

/* Whether a call that was allowed may still be changing @path, or a folder above it. */
bool pinfold_keeper_is_changing(const struct pinfold_keeper *keeper, const char *path);

/*
 * Completes the journal once the label has ended, and removes expired runs. Returns whether the
 * journal has any change in it. It can be called again.
 */
bool pinfold_keeper_finish(struct pinfold_keeper *keeper);

#endif
