/* SPDX-License-Identifier: GPL-2.0-only */
/* How the summary shows lists, and paths: short, and safe to print and to paste into a shell. */
#ifndef PINFOLD_RUN_SHOWN_H
#define PINFOLD_RUN_SHOWN_H

#include "policy/facts.h"

/* From the current folder or from "~", where it lies within one. The caller frees it. */
char *pinfold_shown_path(const struct pinfold_site *site, const char *path);

#define PINFOLD_SHOWN_LINES_MAX 20

/* Prints the first of @lines, and then @more if any were left out, or if they are @incomplete. */
void pinfold_shown_print(const struct pinfold_strv *lines, bool incomplete, const char *more);

#endif
