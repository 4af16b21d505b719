/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How the summary shows lists, and paths: short, and safe to print and to paste into a shell. */
#ifndef PINFOLD_SUMMARY_FORMAT_H
#define PINFOLD_SUMMARY_FORMAT_H

#include "rules/facts.h"

/*
 * Returns @path relative to the current folder or to "~", if it lies in one. The caller frees
 * it.
 */
char *pinfold_format_path(const struct pinfold_facts *facts, const char *path);

#define PINFOLD_LIST_LINES_MAX 20

/* Prints the first of @lines, and then @more if any were left out, or if they are @incomplete. */
void pinfold_format_list(const struct pinfold_strv *lines, bool incomplete, const char *more);

#endif
