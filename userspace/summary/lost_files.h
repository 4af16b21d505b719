/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the files whose work a run lost. Documentation/running.md has the rule. */
#ifndef PINFOLD_SUMMARY_LOST_FILES_H
#define PINFOLD_SUMMARY_LOST_FILES_H

#include "summary/item.h"
#include "summary/projects.h"

void pinfold_lost_files_find(struct pinfold_projects *projects, struct pinfold_review_items *lost);

#endif
