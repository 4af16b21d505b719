/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Matches wildcards against folders. It lists each folder, and tries each wildcard, only once. */
#ifndef PINFOLD_SURVEY_LISTINGS_H
#define PINFOLD_SURVEY_LISTINGS_H

#include "util/strv.h"

#define PINFOLD_LISTING_MAX 4096 /* names read from one folder */

/* Starts out zeroed, except for @root, the descriptor beneath which paths are looked up. */
struct pinfold_listings {
	int root;
	struct pinfold_listing *items;
	size_t count;
};

/*
 * Returns the names in @folder that match the @length bytes at @component, with the
 * PINFOLD_GLOB_* @flags. They belong to @listings.
 */
struct pinfold_strv pinfold_listings_match(struct pinfold_listings *listings, const char *folder,
					   const char *component, size_t length,
					   unsigned int flags);
void pinfold_listings_release(struct pinfold_listings *listings);

#endif
