/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_LOADER_REQUESTS_H
#define PINFOLD_LOADER_REQUESTS_H

#include "loader/call.h"

/* Decides whether the caller may ask this, of this label, and carries it out. */
json_t *pinfold_requests_handle(struct pinfold_call *call, struct pinfold_error *err);
/* Returns 1 while the reply to @call must still wait, 0 once it can go, or -1. It never blocks. */
int pinfold_requests_check_wait(const struct pinfold_call *call, struct pinfold_error *err);

#endif
