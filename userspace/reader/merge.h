/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Merges policy files into one policy. Lists add up, and the last single value wins. */
#ifndef PINFOLD_READER_MERGE_H
#define PINFOLD_READER_MERGE_H

#include "reader/source.h"

/* @mode is the command line's, or NULL. */
int pinfold_sources_merge(const struct pinfold_sources *sources, const char *mode,
			  struct pinfold_policy *policy, struct pinfold_error *err);

#endif
