/* SPDX-License-Identifier: GPL-2.0-only */
/* The summary's account of what was denied: by rule, with its reason and the way to allow it. */
#ifndef PINFOLD_RUN_DENIALS_H
#define PINFOLD_RUN_DENIALS_H

#include "audit/entry.h"
#include "run/run.h"

/* Starts out zeroed, but for @run. */
struct pinfold_denials {
	const struct pinfold_run *run;
	struct pinfold_denial_group *groups;
	size_t group_count;
	size_t total;
	size_t unlisted;
};

void pinfold_denials_add(struct pinfold_denials *denials, const struct pinfold_entry *entry);
void pinfold_denials_print(const struct pinfold_denials *denials);
void pinfold_denials_clear(struct pinfold_denials *denials);

#endif
