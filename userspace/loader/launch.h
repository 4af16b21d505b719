/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_LOADER_LAUNCH_H
#define PINFOLD_LOADER_LAUNCH_H

#include "loader/call.h"

/* Handles START and LOAD, the requests that make a label. */
struct pinfold_label *pinfold_launch_label(const struct pinfold_call *call,
					   struct pinfold_error *err);

#endif
