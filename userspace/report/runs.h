/* SPDX-License-Identifier: GPL-2.0-or-later */
/* pinfold runs: one line, or one JSON object, for each of the caller's past runs. */
#ifndef PINFOLD_REPORT_RUNS_H
#define PINFOLD_REPORT_RUNS_H

#include <stdbool.h>
#include <stdio.h>

#include "util/error.h"

/* Lists at most the @limit newest, the oldest of those first. */
int pinfold_runs_print(size_t limit, bool as_json, FILE *out, struct pinfold_error *err);

#endif
