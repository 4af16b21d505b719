/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_LOADER_PRUNE_H
#define PINFOLD_LOADER_PRUNE_H

#include "loader/label.h"

/* Has the bounds on every user's logs applied within a few seconds, and daily from then on. */
void pinfold_prune_soon(struct pinfold_daemon *daemon);

/* Thins the files that a rotation of the label's log has left too many of. */
void pinfold_prune_rotated(struct pinfold_label *label);

#endif
