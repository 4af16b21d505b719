/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the tracked files whose uncommitted edits a run reverted or deleted. */
#ifndef PINFOLD_SUMMARY_LOST_EDITS_H
#define PINFOLD_SUMMARY_LOST_EDITS_H

#include "summary/projects.h"

/*
 * Takes changes to files that @project's index had at the launch. Keeps in @changes only those
 * that lost edits, and returns their number.
 */
size_t pinfold_lost_edits_select(struct pinfold_projects *projects, struct pinfold_project *project,
				 const struct pinfold_change **changes, size_t count);

#endif
