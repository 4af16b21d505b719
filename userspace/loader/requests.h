/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_LOADER_REQUESTS_H
#define PINFOLD_LOADER_REQUESTS_H

#include "loader/server.h"

/* Decides whether the caller may ask this, of this label, and carries it out. */
void pinfold_requests_handle(struct pinfold_call *call);

#endif
