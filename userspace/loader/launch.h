/* SPDX-License-Identifier: GPL-2.0-only */
/* The requests that make a label. Each answers its call, perhaps later. */
#ifndef PINFOLD_LOADER_LAUNCH_H
#define PINFOLD_LOADER_LAUNCH_H

#include "loader/server.h"

void pinfold_launch_start(struct pinfold_call *call);
void pinfold_launch_load(struct pinfold_call *call);

#endif
