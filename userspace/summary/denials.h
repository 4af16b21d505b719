/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Explains denials: grouped by rule in the closing summary, and one at a time for the agent. */
#ifndef PINFOLD_SUMMARY_DENIALS_H
#define PINFOLD_SUMMARY_DENIALS_H

#include "audit/entry.h"
#include "summary/input.h"

/* Starts out zeroed, but for @input. */
struct pinfold_denials {
	const struct pinfold_summary_input *input;
	struct pinfold_denial_group *groups;
	size_t group_count;
	size_t total;
	size_t unlisted;
};

void pinfold_denials_add(struct pinfold_denials *denials, const struct pinfold_entry *entry);
void pinfold_denials_print(const struct pinfold_denials *denials);
void pinfold_denials_clear(struct pinfold_denials *denials);

/* Returns a new line for the agent, with the reason and what to do instead; NULL if there is none. */
char *pinfold_denials_tell_agent(const struct pinfold_summary_input *input,
				 const struct pinfold_entry *entry);

#endif
