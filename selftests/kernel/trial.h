/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A trial is one action, with what a label must make of it.
 *
 * The action runs in a labelled child. If it is to be refused, it must fail
 * with the exact errno, have no effect and leave the expected record; then it
 * runs again in no label, where it must succeed and have its effect.
 */
#ifndef PINFOLD_SELFTESTS_TRIAL_H
#define PINFOLD_SELFTESTS_TRIAL_H

#include "pen.h"

struct trial {
	const char *name;
	/* Fails as a system call does. Steps that only lead up to the call use must(). */
	int (*act)(const struct trial *trial);
	const char *path;
	const char *source;
	long arg;

	int error;
	enum pinfold_op op; /* with the cause, the record to expect; NOTE for none */
	enum pinfold_cause cause;
	const char *target; /* of the record, or "" for any; by default, as the suite says */
	__u16 flags; /* that the record has, among others */
	__u32 detail; /* of the record, unless 0 */
	bool silent; /* no record of the operation is left at all */

	void (*prepare)(const struct trial *trial); /* outside, before there is a label */
	void (*amend)(const struct trial *trial, struct pen *pen); /* outside, once there is one */
	long (*observe)(const struct trial *trial); /* outside: a value that the action changes */
	bool (*applies)(void); /* whether this kernel has the feature */
	bool root;
};

#define ALLOWED(operation) .op = PINFOLD_OP_##operation
#define UNRECORDED(operation) .op = PINFOLD_OP_##operation, .silent = true
#define REFUSED(number, operation, why) \
	.error = number, .op = PINFOLD_OP_##operation, .cause = PINFOLD_CAUSE_##why

struct suite {
	const char *name;
	const struct trial *trials;
	size_t count;
	const struct spec *spec; /* by default ENFORCING(); in a milder mode, refusals may lapse */
	__u32 label_flags;
	const char *place; /* where each trial's world is made; by default BENCH */
	bool files; /* a trial's path and source are files, which the record names and that change */
	bool root;
	/* Each comes before the trial's own, but for observe, which that replaces. */
	void (*prepare)(const struct trial *trial);
	void (*amend)(const struct trial *trial, struct pen *pen);
	long (*observe)(const struct trial *trial);
	bool (*fits)(const struct trial *trial, const struct event *event); /* checks more fields */
	void (*run)(const struct suite *suite,
		    const struct trial *trial); /* its own way to try one */
};

#define TRIALS(array) .trials = array, .count = ARRAY_SIZE(array)

/* Returns only if the trial passes. */
void pinfold_trial_run(const struct suite *suite, const struct trial *trial);

/* A value that changes with the identity, size or attributes of a file. */
long pinfold_file_fingerprint(const char *path);

#endif
