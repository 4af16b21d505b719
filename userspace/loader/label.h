/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The loader's side of a label, from its launch until its log is complete. */
#ifndef PINFOLD_LOADER_LABEL_H
#define PINFOLD_LOADER_LABEL_H

#include <err.h>

#include "loader/cgroup.h"
#include "loader/owner.h"
#include "loader/process.h"

struct pinfold_label {
	TAILQ_ENTRY(pinfold_label) link;
	uint64_t id; /* the kernel's; 0 until it has one, and only its launch may free it then */
	struct pinfold_owner *owner;
	char *name;
	char *key; /* OWNER.NAME, so that users don't compete for names in the kernel */
	size_t state_size; /* of its files in /run */
	bool ending; /* what is left of a run is to be killed */
	bool closing; /* no more events can come, so the recorder may end the log */

	/* What state.c keeps for the next loader. */
	struct pinfold_cgroup cgroup;
	struct pinfold_cgroup_limits limits;
	struct pinfold_process command; /* its pid is 0 if the label was loaded, not run */
	struct pinfold_process supervisor; /* closed once it has no more to record */
	json_int_t started; /* nanoseconds since the epoch */
	json_int_t alerted; /* the number of its latest alert */
	int fresh; /* its log isn't begun, so a file by that name is an earlier label's */
	int stopped; /* with its job; see lifecycle.h */
	int stays_frozen; /* while it is stopped: whether it is frozen too */

	/* How its recorder is doing. */
	bool due; /* the recorder's next "wait" returns this label */
	json_int_t stored; /* the seq of the log's last record, or -1 */
	struct pinfold_error fault; /* why the recorder failed, unless the text is empty */
};

extern struct pinfold_loader {
	TAILQ_HEAD(, pinfold_label) labels;
	struct pinfold_kernel *kernel; /* NULL only while there are no labels */
	int epoll; /* whatever is added to it wakes the main thread */
	json_t *bounds; /* the command line's options, for the recorders */
} pinfold_loader;

#define pinfold_label_for_each(label)                                                  \
	for (struct pinfold_label *label = TAILQ_FIRST(&pinfold_loader.labels); label; \
	     label = TAILQ_NEXT(label, link))

/* Connects to the module, afresh if there are no labels: it may have been reloaded. */
int pinfold_loader_connect(struct pinfold_error *err);

/* The label is in the list from here on, which reserves its name. */
struct pinfold_label *pinfold_label_new(struct pinfold_owner *owner, const char *name);

struct pinfold_label *pinfold_label_by_id(uint64_t id);
unsigned int pinfold_label_count(const struct pinfold_owner *owner);

/* Whether @process is inside a label, or can't be shown not to be. */
bool pinfold_label_encloses(const struct pinfold_process *process);
/* Whether it is a run whose supervisor lives. */
bool pinfold_label_is_supervised(const struct pinfold_label *label);

/* Has the recorder look at the label. */
void pinfold_label_wake(struct pinfold_label *label);

#endif
