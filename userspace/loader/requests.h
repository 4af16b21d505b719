/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_LOADER_REQUESTS_H
#define PINFOLD_LOADER_REQUESTS_H

#include "loader/call.h"

/* Decides whether the caller may ask this, of this label, and carries it out. */
json_t *pinfold_requests_handle(struct pinfold_call *call, struct pinfold_error *err);

#endif
