// SPDX-License-Identifier: GPL-2.0-or-later
#include "compiler/intern.h"

#include <string.h>

#include "util/alloc.h"

#define INSERTION_SORT_MAX 48

struct pinfold_intern_slot {
	uint32_t hash;
	uint32_t taken; /* the run's number, plus one */
};

void pinfold_words_reserve(struct pinfold_words *words, size_t more)
{
	if (words->capacity - words->count >= more)
		return;
	words->capacity = 2 * (words->count + more) + 16;
	words->at = pinfold_resize(words->at, words->capacity, sizeof(*words->at));
}

void pinfold_words_release(struct pinfold_words *words)
{
	free(words->at);
	*words = (struct pinfold_words){};
}

static int compare(const void *a, const void *b)
{
	uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

	return (left > right) - (left < right);
}

void pinfold_words_sort(uint32_t *words, size_t count)
{
	if (count > INSERTION_SORT_MAX) {
		qsort(words, count, sizeof(*words), compare);
		return;
	}
	/* The compiler's inner loop sorts short runs that are nearly in order. */
	for (size_t i = 1, j; i < count; i++) {
		uint32_t word = words[i];

		for (j = i; j && words[j - 1] > word; j--)
			words[j] = words[j - 1];
		words[j] = word;
	}
}

static uint32_t hash_run(const uint32_t *run, size_t count)
{
	uint64_t hash = count;

	for (size_t i = 0; i < count; i++)
		hash = (hash + run[i]) * 0x9e3779b97f4a7c15ULL;
	return hash >> 32;
}

static void grow(struct pinfold_intern *table)
{
	size_t size = table->slots ? table->mask + 1 : 0, mask = size ? 4 * size - 1 : 255;
	struct pinfold_intern_slot *slots = pinfold_alloc(mask + 1, sizeof(*slots));

	for (size_t i = 0; i < size; i++) {
		size_t at = table->slots[i].hash & mask;

		if (!table->slots[i].taken)
			continue;
		while (slots[at].taken)
			at = (at + 1) & mask;
		slots[at] = table->slots[i];
	}
	free(table->slots);
	table->slots = slots;
	table->mask = mask;
}

uint32_t pinfold_intern_add(struct pinfold_intern *table, const uint32_t *run, size_t count)
{
	uint32_t hash = hash_run(run, count);
	size_t at;

	if (2 * table->ends.count >= table->mask)
		grow(table);
	for (at = hash & table->mask; table->slots[at].taken; at = (at + 1) & table->mask) {
		uint32_t id = table->slots[at].taken - 1;
		const uint32_t *known;
		size_t length;

		if (table->slots[at].hash != hash)
			continue;
		known = pinfold_intern_get(table, id, &length);
		if (length == count && !memcmp(known, run, count * sizeof(*run)))
			return id;
	}
	pinfold_words_reserve(&table->words, count);
	memcpy(table->words.at + table->words.count, run, count * sizeof(*run));
	table->words.count += count;
	pinfold_words_add(&table->ends, table->words.count);
	table->slots[at] = (struct pinfold_intern_slot){ hash, table->ends.count };
	return table->ends.count - 1;
}

void pinfold_intern_release(struct pinfold_intern *table)
{
	pinfold_words_release(&table->words);
	pinfold_words_release(&table->ends);
	free(table->slots);
	*table = (struct pinfold_intern){};
}
