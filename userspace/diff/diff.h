/* SPDX-License-Identifier: GPL-2.0-or-later */
/* `pinfold diff`: a patch, with comments around it for all that a patch cannot hold. */
#ifndef PINFOLD_DIFF_DIFF_H
#define PINFOLD_DIFF_DIFF_H

#include "undo/selection.h"

/* Prints to standard output. With @stat, it prints a line for each file in place of the patch. */
int pinfold_diff(struct pinfold_selection *selection, bool stat, struct pinfold_error *err);

#endif
