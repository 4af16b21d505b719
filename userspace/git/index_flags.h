/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Has git overlook that a file differs from its entry in the index, so that no commit takes it. */
#ifndef PINFOLD_GIT_INDEX_FLAGS_H
#define PINFOLD_GIT_INDEX_FLAGS_H

#include <jansson.h>

#include "git/repository.h"
#include "util/strv.h"

/*
 * Maps each path of the index to {"id": its object, "skipped": whether git overlooks it,
 * "unmerged": whether it has a conflict}. The caller frees the result.
 */
json_t *pinfold_index_flags_list(const struct pinfold_repository *repository);

/* Each of @names must be in that list, and merged. Returns 0, or -1. */
int pinfold_index_flags_skip(const struct pinfold_repository *repository,
			     const struct pinfold_strv *names, bool skip);

#endif
