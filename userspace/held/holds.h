/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A live run's held files. Each change to a protected name comes here before it happens, and is
 * denied or held. Once the change has ended, its content is released if it is known or passes its
 * guard's check. Otherwise it waits for review.
 */
#ifndef PINFOLD_HELD_HOLDS_H
#define PINFOLD_HELD_HOLDS_H

#include "git/staged.h"
#include "held/findings.h"
#include "held/permit.h"
#include "keeper/keeper.h"

struct pinfold_holds;

/* How the guards judge a file that is written first and checked afterwards. */
struct pinfold_held_guard {
	/*
	 * Whether @path may be held at all. Sets *@made if the run made the file, and *@harmless if
	 * no content could do harm there.
	 */
	int (*open)(void *data, const char *path, bool *made, bool *harmless,
		    struct pinfold_error *why);
	/* Checks the held content of @record, and may cut it short. */
	int (*check)(void *data, struct pinfold_held_record *record, bool made,
		     struct pinfold_error *why);
	/* The run made the file that @path holds now. */
	void (*adopt)(void *data, const char *path);
	bool (*allows_link)(void *data, const char *path, const char *text);
	void *data;
};

/* All of this is borrowed. */
struct pinfold_holds_config {
	struct pinfold_held_rules rules;
	struct pinfold_holder holder;
	const char *label_name;
	const char *versions; /* the store of kept versions */
	struct pinfold_keeper *keeper;
	struct pinfold_file_facts files;
};

struct pinfold_holds *pinfold_holds_new(const struct pinfold_holds_config *config);
/* Call it before the command runs. What waits in the workspace goes back in place, and is held. */
void pinfold_holds_start(struct pinfold_holds *holds, const struct pinfold_held_guard *guard);
void pinfold_holds_free(struct pinfold_holds *holds);

/* For the keeper's admit(). It must see every call. */
int pinfold_holds_admit(struct pinfold_holds *holds, const struct pinfold_kept_call *call,
			struct pinfold_error *why);

/* Deals with the files that have been quiet for a moment, or all. Returns whether more are due. */
bool pinfold_holds_settle(struct pinfold_holds *holds, bool at_once);

/* Call it before a guard judges @question. Returns whether content waits at its target. */
bool pinfold_holds_prepare_guard(struct pinfold_holds *holds, const struct pinfold_event *question);

/*
 * For a rename or a deletion that a guard won't let in. If it can be held instead, the call asks
 * for that as it restarts.
 */
void pinfold_holds_divert(struct pinfold_holds *holds, const struct pinfold_event *question);

/* Has core.hooksPath=@value wait for review, if that names a folder of protected files. */
bool pinfold_holds_defer_hooks(struct pinfold_holds *holds, const struct pinfold_event *question,
			       const char *value);

/* Carries out the developer's verdict on the content at @path that has this @digest. */
int pinfold_holds_review(struct pinfold_holds *holds, const char *path, const char *digest,
			 bool accept, struct pinfold_error *err);

/* Call it after the last answer but before the label ends, while the log can take a refusal. */
void pinfold_holds_finish(struct pinfold_holds *holds);
/* Call it only once the label has ended. Parks what waits. */
void pinfold_holds_conclude(struct pinfold_holds *holds, const struct pinfold_staged *staged,
			    struct pinfold_held_findings *findings);

#endif
