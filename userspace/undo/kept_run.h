/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the run that diff, undo, redo or report is about, and reads its account. */
#ifndef PINFOLD_UNDO_KEPT_RUN_H
#define PINFOLD_UNDO_KEPT_RUN_H

#include "rules/facts.h"
#include "versions/account.h"
#include "versions/store.h"

/* Starts out zeroed. */
struct pinfold_kept_run {
	struct pinfold_facts facts; /* only the caller's home and the like */
	struct pinfold_stored_runs runs; /* all that are in the store */
	const struct pinfold_stored_run *stored; /* one of those */
	struct pinfold_run_header header;
	bool running; /* its label is, with or without its supervisor */
};

/*
 * Finds the newest run called @label. If that is NULL, finds the newest whose workspace holds the
 * current folder. Release @run afterwards, whatever the result.
 */
int pinfold_kept_run_find(struct pinfold_kept_run *run, const char *label,
			  struct pinfold_error *err);
void pinfold_kept_run_release(struct pinfold_kept_run *run);

#define __kept_run __cleanup(pinfold_kept_run_release)

/* Fails if a label is running in @run's workspace. Call it before the account is read. */
int pinfold_kept_run_check_idle(const struct pinfold_kept_run *run, struct pinfold_error *err);

/* Fills in @options.ended itself. The message names the run. */
struct pinfold_account *pinfold_kept_run_read(const struct pinfold_kept_run *run,
					      struct pinfold_account_options options,
					      struct pinfold_error *err);

#endif
