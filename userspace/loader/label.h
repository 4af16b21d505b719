/* SPDX-License-Identifier: GPL-2.0-only */
/* The daemon's side of a label, from its launch until its log is complete. */
#ifndef PINFOLD_LOADER_LABEL_H
#define PINFOLD_LOADER_LABEL_H

#include "loader/cgroup.h"
#include "loader/daemon.h"
#include "loader/journal.h"
#include "loader/process.h"

struct pinfold_label {
	TAILQ_ENTRY(pinfold_label) link;
	struct pinfold_daemon *daemon;
	uint64_t id; /* the kernel's; 0 while it is being launched */
	char *name;
	uid_t owner;
	char *key; /* OWNER.NAME, so that users don't compete for names in the kernel */

	/* What state.c keeps for the next daemon. */
	struct pinfold_cgroup cgroup;
	struct pinfold_cgroup_limits limits;
	struct pinfold_process command; /* its pid is 0 if the label was loaded, not run */
	struct pinfold_process supervisor; /* closed once it has no more to record */
	uint64_t started; /* nanoseconds since the epoch */
	struct pinfold_strv secrets;
	json_t *about; /* masked */
	json_t *detections;
	bool stopped; /* with its job; see freezer.h */
	bool stays_frozen; /* while it is stopped: whether it is frozen too */
	size_t state_size;

	struct event *supervisor_check; /* while it is stopped */

	/* For its end. */
	struct event *exit;
	struct event *settling;
	unsigned int settling_ms;
	bool ending; /* what is left of a run is to be killed */

	/* For drain.c. */
	struct pinfold_writer writer;
	struct event *draining;
	uint64_t next_unseen; /* seq */
	uint64_t awaited; /* the seq that a SYNC is waiting for */
	uint32_t oldest_rulebook; /* generation */
	bool stalled;
	struct pinfold_detector *detector;
	struct pinfold_journal journal;
};

#define pinfold_label_for_each(label, daemon) \
	for (struct pinfold_label *label = TAILQ_FIRST(&(daemon)->labels); label; \
	     label = TAILQ_NEXT(label, link))

/* The label is in the daemon's list from here on, which reserves its name. */
struct pinfold_label *pinfold_label_new(struct pinfold_daemon *daemon, uid_t owner,
					const char *name);
/* Forgets the label, and leaves it as it is in the kernel and on disk. */
void pinfold_label_free(struct pinfold_label *label);
/* Removes what the daemon made for a label that the kernel doesn't have, and frees it. */
void pinfold_label_discard(struct pinfold_label *label);

struct pinfold_label *pinfold_label_by_id(struct pinfold_daemon *daemon, uint64_t id);
struct pinfold_label *pinfold_label_by_name(struct pinfold_daemon *daemon, uid_t owner,
					    const char *name);

/* Whether @process is inside a label, or can't be shown not to be. */
bool pinfold_label_encloses(struct pinfold_daemon *daemon, const struct pinfold_process *process);

/* Begins to store the records of a label that the kernel has, and to watch for its end. */
void pinfold_label_watch(struct pinfold_label *label);

/* Returns 1 if the label had ended, and is now gone with its log complete; 0; or -1. */
int pinfold_label_settle(struct pinfold_label *label, struct pinfold_error *err);

/* Queues a record of @fields, which it takes over. */
int pinfold_label_note(struct pinfold_label *label, json_t *fields, struct pinfold_error *err);

/* Sets off an UNLOAD, FREEZE, THAW, KILL or CUT, and records it with @fields, likewise. */
int pinfold_label_act(struct pinfold_label *label, enum pinfold_request_kind kind, json_t *fields,
		      struct pinfold_error *err);

/* Whether it is a run whose supervisor lives. */
bool pinfold_label_is_supervised(const struct pinfold_label *label);

/* Its object in the reply to STATUS. */
json_t *pinfold_label_describe(const struct pinfold_label *label);

#endif
