/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Starts labels through the loader as `pinfold run` does, but from a policy
 * that is compiled once, and with a function for their command.
 */
#ifndef PINFOLD_SELFTESTS_DRIVE_H
#define PINFOLD_SELFTESTS_DRIVE_H

#include "control/client.h"
#include "survey/setup.h"

/* Last, since it has macros of the same names. */
#include <kselftest.h>

struct plan {
	struct pinfold_setup setup;
	struct pinfold_control_policy policy;
	struct pinfold_control_launch launch;
};

struct drive {
	pid_t child;
	struct pinfold_control_label label;
};

/* What a complete log holds, between its start and its end. */
struct tally {
	unsigned long stored;
	unsigned long lost;
	unsigned long matches;
};

/* @full, cut down to the percentage in $PINFOLD_SCALE. */
unsigned long pinfold_stress_scale(unsigned long full);

/* Makes and enters a new workspace, and runs the shell's @script there. */
void pinfold_stress_enter(const char *script);

/* Ends the whole test if @failed. */
void pinfold_stress_must(int failed, const struct pinfold_error *err);

/* Zeroed memory that children share. */
void *pinfold_stress_shared(size_t size);

/* Whether @path, which must exist, opens with @flags. */
bool pinfold_stress_opens(int dir, const char *path, int flags);

/* The number after @field in /proc/PID/status of the loader, and of root's recorder. */
unsigned long pinfold_stress_recorder_status(const char *field);
unsigned long pinfold_stress_daemon_status(const char *field);

/* Compiles `base` and the policy @yaml, for the user dev and the workspace. */
void pinfold_plan_make(struct plan *plan, const char *name, const char *yaml);

/* Runs @body as dev, in a new label. */
void pinfold_drive_start(struct drive *drive, const struct plan *plan, void (*body)(void));

/* Waits for the body and the label to end. Fails unless the log has each event exactly once. */
struct tally pinfold_drive_finish(struct drive *drive, const char *match);

#endif
