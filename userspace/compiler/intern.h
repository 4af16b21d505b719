/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs of 32-bit words, and a table that numbers the distinct ones from 0. Both start zeroed. */
#ifndef PINFOLD_COMPILER_INTERN_H
#define PINFOLD_COMPILER_INTERN_H

#include <stddef.h>
#include <stdint.h>

#include "util/cleanup.h"

struct pinfold_words {
	uint32_t *at;
	size_t count;
	size_t capacity;
};

struct pinfold_intern {
	struct pinfold_words words;
	struct pinfold_words ends; /* of each run, so its count is the number of runs */
	struct pinfold_intern_slot *slots;
	size_t mask;
};

/* Makes room for @more words after the last. */
void pinfold_words_reserve(struct pinfold_words *words, size_t more);
void pinfold_words_release(struct pinfold_words *words);

#define __words __cleanup(pinfold_words_release)

static inline void pinfold_words_add(struct pinfold_words *words, uint32_t word)
{
	if (words->count == words->capacity)
		pinfold_words_reserve(words, 1);
	words->at[words->count++] = word;
}

void pinfold_words_sort(uint32_t *words, size_t count);

/* @run isn't empty. A new run's number is the number of runs before the call. */
uint32_t pinfold_intern_add(struct pinfold_intern *table, const uint32_t *run, size_t count);
void pinfold_intern_release(struct pinfold_intern *table);

#define __intern __cleanup(pinfold_intern_release)

/* Valid until the next run is added. */
static inline const uint32_t *pinfold_intern_get(const struct pinfold_intern *table, uint32_t id,
						 size_t *count)
{
	size_t start = id ? table->ends.at[id - 1] : 0;

	*count = table->ends.at[id] - start;
	return table->words.at + start;
}

#endif
