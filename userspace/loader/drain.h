/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves records from the kernel to the logs. */
#ifndef PINFOLD_LOADER_DRAIN_H
#define PINFOLD_LOADER_DRAIN_H

#include "loader/label.h"

/* Links up with the module, afresh if there are no labels: it may have been reloaded. */
int pinfold_drain_connect(struct pinfold_daemon *daemon, struct pinfold_error *err);
void pinfold_drain_disconnect(struct pinfold_daemon *daemon);

/* From now on, stores the label's records as they come. */
void pinfold_drain_start(struct pinfold_label *label);

/* These do a bounded share of the work, and return 1 once it is all done, 0, or -1. */

/* Stores the events up to @seq. */
int pinfold_drain_up_to(struct pinfold_label *label, uint64_t seq, struct pinfold_error *err);

/* Stores all the events of a label that has ended, and adds the "end" record. */
int pinfold_drain_finish(struct pinfold_label *label, struct pinfold_error *err);

#endif
