/* SPDX-License-Identifier: GPL-2.0-only */
/* The client of a run's desk: supervisor/desk.h has the protocol. */
#ifndef PINFOLD_CLI_SUPERVISOR_H
#define PINFOLD_CLI_SUPERVISOR_H

#include <jansson.h>

#include "util/error.h"

/* @label is the daemon's description of a run, and @words end in NULL. Returns the result. */
json_t *pinfold_supervisor_call(json_t *label, const char *const *words, struct pinfold_error *err);

#endif
