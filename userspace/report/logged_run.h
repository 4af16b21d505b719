/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the kept versions of the run that a log is about. */
#ifndef PINFOLD_REPORT_LOGGED_RUN_H
#define PINFOLD_REPORT_LOGGED_RUN_H

#include "undo/kept_run.h"

struct pinfold_logged_run {
	const char *label;
	const char *workspace; /* may be NULL */
	uint64_t began, latest; /* the times of the log's first and last records */
};

/*
 * Returns NULL with ENOENT if the store doesn't have that very run, and NULL with another code if
 * it can't be read. Sets @named if the run's label still stands for it in `pinfold undo`.
 */
struct pinfold_account *pinfold_logged_run_read(const struct pinfold_logged_run *logged,
						bool *named, struct pinfold_error *err);

#endif
