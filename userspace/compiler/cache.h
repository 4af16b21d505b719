/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Caches compiled tables between launches. An entry's key is every pattern, so any change to a
 * rule, a link or a mount is a miss. No label may be able to write to the cache's folder.
 */
#ifndef PINFOLD_COMPILER_CACHE_H
#define PINFOLD_COMPILER_CACHE_H

#include "compiler/automaton.h"
#include "util/buffer.h"

/* A zeroed entry disables the cache: nothing is found, and nothing is stored. */
struct pinfold_cache_entry {
	char *path;
	struct pinfold_buffer key;
};

void pinfold_cache_locate(struct pinfold_cache_entry *entry, const char *folder,
			  const struct pinfold_rulebook *book, bool lean);
void pinfold_cache_release(struct pinfold_cache_entry *entry);

/* Returns a verified table for free(), or NULL. */
struct pinfold_table *pinfold_cache_get(const struct pinfold_cache_entry *entry, size_t *size);
/* A cache that can't be written only costs time. */
void pinfold_cache_put(const struct pinfold_cache_entry *entry, const struct pinfold_table *table,
		       size_t size);

#endif
