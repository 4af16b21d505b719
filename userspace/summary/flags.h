/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The flags of `pinfold run` that would allow what was denied. */
#ifndef PINFOLD_SUMMARY_FLAGS_H
#define PINFOLD_SUMMARY_FLAGS_H

#include "audit/entry.h"
#include "summary/input.h"

struct pinfold_flag {
	const char *option; /* such as "--read"; NULL if no flag would help */
	char *target;
};

/* Starts out zeroed. */
struct pinfold_flags {
	struct pinfold_flag *items;
	size_t count;
};

/* A flag opens what is closed, or holds what is protected. The caller frees its target. */
struct pinfold_flag pinfold_flag_for(const struct pinfold_summary_input *input,
				     const struct pinfold_entry *entry);

/* Returns whether @entry needs a flag that no earlier one comes near. */
bool pinfold_flags_add(struct pinfold_flags *flags, const struct pinfold_summary_input *input,
		       const struct pinfold_entry *entry);

/* Returns new words for a shell, with a preset in place of the flags that it makes needless. */
char *pinfold_flags_format(const struct pinfold_flags *flags,
			   const struct pinfold_summary_input *input);
void pinfold_flags_clear(struct pinfold_flags *flags);

#endif
