/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a label's detections over its records, and responds. */
#ifndef PINFOLD_LOADER_WATCH_H
#define PINFOLD_LOADER_WATCH_H

#include "audit/entry.h"
#include "loader/label.h"

/* Sets up the label's detections, which come from its owner, or says what is wrong with them. */
int pinfold_watch_start(struct pinfold_label *label, struct pinfold_error *err);

/* Likewise after a restart, and picks up sequences that are under way from the log. */
void pinfold_watch_resume(struct pinfold_label *label);

void pinfold_watch_feed(struct pinfold_label *label, const struct pinfold_entry *entry);

#endif
