/* SPDX-License-Identifier: GPL-2.0-only */
/* Paths as the summary shows them: short, and safe to print and to paste into a shell. */
#ifndef PINFOLD_RUN_SHOWN_H
#define PINFOLD_RUN_SHOWN_H

#include "policy/facts.h"

/* From the current folder or from "~", where it lies within one. The caller frees it. */
char *pinfold_shown_path(const struct pinfold_site *site, const char *path);

#endif
