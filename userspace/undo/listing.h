/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shows a plan. A folder that comes or goes whole gets one line, and so does a git folder. */
#ifndef PINFOLD_UNDO_LISTING_H
#define PINFOLD_UNDO_LISTING_H

#include "rules/facts.h"
#include "versions/plan.h"

struct pinfold_listing {
	const struct pinfold_account *account;
	const enum pinfold_step *steps;
	const struct pinfold_facts *facts;
	size_t lines_max; /* of each list */
	FILE *out;
};

size_t pinfold_listing_count(const struct pinfold_listing *listing, enum pinfold_step step);

/* Prints what would be restored. */
void pinfold_listing_print_restored(const struct pinfold_listing *listing);

/* Prints what is left as it is, and why. Prints nothing if there is none. */
void pinfold_listing_print_left(const struct pinfold_listing *listing);

#endif
