/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Requests to the loader. Each blocks until it is answered, rides out a restart
 * of the loader, and returns 0 or -1. A missing module, loader or cgroup v2
 * gives an error that names the command to fix it.
 *
 * A @label_name is a name among the caller's own, or NULL for the newest of them.
 * Root may also name another user's, as NAME or UID/NAME.
 */
#ifndef PINFOLD_CONTROL_CLIENT_H
#define PINFOLD_CONTROL_CLIENT_H

#include <jansson.h>

#include "control/request.h"
#include "util/strv.h"

/* A compiled policy. Object descriptors may be of any kind, and stay the caller's. */
struct pinfold_control_policy {
	struct pinfold_contents contents;
	json_t *rulebook; /* with every table */
	struct pinfold_cgroup_limits limits; /* likewise */
};

static inline void pinfold_control_policy_release(struct pinfold_control_policy *policy)
{
	json_decref(policy->rulebook);
}

#define __control_policy __cleanup(pinfold_control_policy_release)

struct pinfold_control_launch {
	const char *name; /* NULL: one is made from @stem, as in claude-3f2a */
	const char *stem; /* any text */
	const struct pinfold_control_policy *policy;
	const struct pinfold_strv *secrets; /* values to mask in the log, or NULL */
	json_t *about; /* fields of the "start" record: workspace, home, argv, mode, policies... */
};

struct pinfold_control_label {
	uint64_t id; /* the kernel's */
	char name[PINFOLD_LABEL_NAME_MAX + 1];
	uint64_t cgroup_id;
	char cgroup[PINFOLD_PATH_MAX]; /* its directory */
};

/*
 * Moves @child, which the caller has forked and is holding back, to a new
 * cgroup and labels that. When @child exits, the loader kills the rest.
 */
int pinfold_control_start(const struct pinfold_control_launch *launch, pid_t child,
			  struct pinfold_control_label *label, struct pinfold_error *err);

/* For root: labels the cgroup at @directory until it is removed. */
int pinfold_control_load(const struct pinfold_control_launch *launch, const char *directory,
			 struct pinfold_control_label *label, struct pinfold_error *err);

/*
 * Adds objects and swaps in any table, at once. @about holds the fields of the
 * "policy" record (target, reason...), and is required with a table.
 */
int pinfold_control_update(const char *label_name, const struct pinfold_control_policy *policy,
			   json_t *about, struct pinfold_error *err);

/* Kills what is left of a run, and returns once its log is complete. */
int pinfold_control_finish(const struct pinfold_control_label *label, struct pinfold_error *err);

/* UNLOAD, FREEZE, THAW, KILL, CUT, STOP or RESUME, which have taken effect on return; or SYNC. */
int pinfold_control_act(enum pinfold_request_kind kind, const char *label_name,
			struct pinfold_error *err);

/*
 * Returns an array, oldest first, of the live labels that the caller may see:
 * {label, id, uid, kind ("run" or "load"), pid (of the command), supervisor (its
 * pid, while it lives), cgroup, mode, generation, events, bytes, tainted, cut,
 * frozen, stopped, ended, log, started, about}.
 */
json_t *pinfold_control_status(struct pinfold_error *err);

/* Returns that object for one label. */
json_t *pinfold_control_find(const char *label_name, struct pinfold_error *err);

#endif
