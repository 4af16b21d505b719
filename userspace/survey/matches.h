/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lists the files that a path with wildcards stands for, in a policy's "state" or "carry". */
#ifndef PINFOLD_SURVEY_MATCHES_H
#define PINFOLD_SURVEY_MATCHES_H

#include "rules/facts.h"

/*
 * Returns the new path of the folder before the first wildcard of @written, and adds the @names that
 * match beneath it. Returns NULL if a variable in it has no value.
 */
char *pinfold_matches_find(const struct pinfold_facts *facts, const char *written,
			   struct pinfold_strv *names);

#endif
