/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the commits and stashes that a run cut off from every ref, and wrecked git folders. */
#ifndef PINFOLD_SUMMARY_LOST_HISTORY_H
#define PINFOLD_SUMMARY_LOST_HISTORY_H

#include "summary/item.h"
#include "summary/projects.h"

void pinfold_lost_history_find(struct pinfold_projects *projects,
			       struct pinfold_review_items *lost);

#endif
