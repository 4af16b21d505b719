// SPDX-License-Identifier: GPL-2.0-only
/*
 * Hopcroft's algorithm. Size is not the only reason: the kernel lets a folder
 * move only between equal states, so states that mean the same must be one.
 */
#include <string.h>

#include "compiler/automaton.h"
#include "util/alloc.h"

#define CLASS_BITS 8

/* A range of the partition's order. Its marked states come first. */
struct block {
	uint32_t start, marked, end;
};

struct partition {
	const struct pinfold_automaton *dfa;
	struct block *blocks;
	size_t count;
	uint32_t *order; /* the states, block by block */
	uint32_t *place; /* of each state in the order */
	uint32_t *block_of;
	uint32_t *arrivals; /* source << CLASS_BITS | class, by target */
	uint32_t *first_arrival; /* for each state, and one more */
	struct pinfold_words touched; /* blocks with marked states */
	struct pinfold_words sources[256]; /* of the arrivals in one block, by class */
};

static void release_partition(struct partition *partition)
{
	free(partition->blocks);
	free(partition->order);
	free(partition->place);
	free(partition->block_of);
	free(partition->arrivals);
	free(partition->first_arrival);
	pinfold_words_release(&partition->touched);
	for (size_t i = 0; i < ARRAY_SIZE(partition->sources); i++)
		pinfold_words_release(&partition->sources[i]);
}

static void invert(struct partition *partition)
{
	const struct pinfold_automaton *dfa = partition->dfa;
	uint32_t *first = pinfold_alloc(dfa->rights.count + 1, sizeof(*first));
	uint32_t *arrivals = pinfold_resize(NULL, dfa->next.count, sizeof(*arrivals));
	const uint32_t *next = dfa->next.at;

	for (size_t i = 0; i < dfa->next.count; i++)
		first[next[i]]++;
	for (size_t state = 0; state < dfa->rights.count; state++)
		first[state + 1] += first[state];
	for (uint32_t state = 0; state < dfa->rights.count; state++)
		for (uint32_t column = 0; column < dfa->classes; column++)
			arrivals[--first[*next++]] = state << CLASS_BITS | column;
	partition->first_arrival = first;
	partition->arrivals = arrivals;
}

static void mark(struct partition *partition, uint32_t state)
{
	struct block *block = &partition->blocks[partition->block_of[state]];
	uint32_t from = partition->place[state], to = block->marked;

	if (block->end - block->start == 1)
		return;
	if (block->marked++ == block->start)
		pinfold_words_add(&partition->touched, partition->block_of[state]);
	partition->order[from] = partition->order[to];
	partition->place[partition->order[from]] = from;
	partition->order[to] = state;
	partition->place[state] = to;
}

/* The smaller half gets the new number, and with it a turn as a splitter. */
static void split_marked(struct partition *partition)
{
	while (partition->touched.count) {
		struct block *block =
			&partition->blocks[partition->touched.at[--partition->touched.count]];
		struct block half = { .start = block->start, .end = block->marked };

		if (block->marked == block->end) {
			block->marked = block->start;
			continue;
		}
		if (block->marked - block->start <= block->end - block->marked) {
			block->start = half.end;
		} else {
			half = (struct block){ .start = block->marked, .end = block->end };
			block->end = half.start;
		}
		block->marked = block->start;
		half.marked = half.start;
		for (uint32_t i = half.start; i < half.end; i++)
			partition->block_of[partition->order[i]] = partition->count;
		partition->blocks[partition->count++] = half;
	}
}

static void split_by_rights(struct partition *partition)
{
	const struct pinfold_words *rights = &partition->dfa->rights;

	partition->blocks = pinfold_alloc(rights->count, sizeof(*partition->blocks));
	partition->order = pinfold_alloc(rights->count, sizeof(*partition->order));
	partition->place = pinfold_alloc(rights->count, sizeof(*partition->place));
	partition->block_of = pinfold_alloc(rights->count, sizeof(*partition->block_of));
	partition->blocks[partition->count++].end = rights->count;
	for (uint32_t state = 0; state < rights->count; state++) {
		partition->order[state] = state;
		partition->place[state] = state;
	}
	for (uint32_t bit = 1; bit; bit <<= 1) {
		for (uint32_t state = 0; state < rights->count; state++)
			if (rights->at[state] & bit)
				mark(partition, state);
		split_marked(partition);
	}
}

static void split_by_arrivals(struct partition *partition, struct block splitter)
{
	uint8_t classes[256];
	size_t count = 0;

	for (uint32_t i = splitter.start; i < splitter.end; i++) {
		const uint32_t *first = &partition->first_arrival[partition->order[i]];

		for (uint32_t j = first[0]; j < first[1]; j++) {
			uint8_t column = partition->arrivals[j];

			if (!partition->sources[column].count)
				classes[count++] = column;
			pinfold_words_add(&partition->sources[column],
					  partition->arrivals[j] >> CLASS_BITS);
		}
	}
	while (count) {
		struct pinfold_words *sources = &partition->sources[classes[--count]];

		while (sources->count)
			mark(partition, sources->at[--sources->count]);
		split_marked(partition);
	}
}

/* Numbers the blocks by their first states, so that each row moves towards the front. */
static void merge_states(struct pinfold_automaton *dfa, const struct partition *partition)
{
	uint32_t *number __free = pinfold_alloc(partition->count, sizeof(*number));
	uint32_t *sample __free = pinfold_alloc(partition->count, sizeof(*sample));
	uint32_t *to = dfa->next.at, count = 0;

	for (uint32_t state = 0; state < dfa->rights.count; state++) {
		if (!number[partition->block_of[state]]) {
			sample[count++] = state;
			number[partition->block_of[state]] = count;
		}
	}
	for (uint32_t state = 0; state < count; state++) {
		const uint32_t *row = dfa->next.at + sample[state] * dfa->classes;

		dfa->rights.at[state] = dfa->rights.at[sample[state]];
		for (size_t column = 0; column < dfa->classes; column++)
			*to++ = number[partition->block_of[row[column]]] - 1;
	}
	dfa->rights.count = count;
	dfa->next.count = count * dfa->classes;
}

static bool columns_agree(const struct pinfold_automaton *dfa, size_t a, size_t b)
{
	for (size_t row = 0; row < dfa->next.count; row += dfa->classes)
		if (dfa->next.at[row + a] != dfa->next.at[row + b])
			return false;
	return true;
}

static void merge_classes(struct pinfold_automaton *dfa)
{
	uint8_t number[256], sample[256];
	uint32_t *to = dfa->next.at, hash[256] = {};
	size_t count = 0;

	for (size_t row = 0; row < dfa->next.count; row += dfa->classes)
		for (size_t column = 0; column < dfa->classes; column++)
			hash[column] = hash[column] * 33 + dfa->next.at[row + column];
	for (size_t column = 0; column < dfa->classes; column++) {
		size_t i = 0;

		while (i < count &&
		       (hash[column] != hash[sample[i]] || !columns_agree(dfa, column, sample[i])))
			i++;
		if (i == count)
			sample[count++] = column;
		number[column] = i;
	}
	for (size_t row = 0; row < dfa->next.count; row += dfa->classes)
		for (size_t column = 0; column < count; column++)
			*to++ = dfa->next.at[row + sample[column]];
	for (size_t byte = 0; byte < 256; byte++)
		dfa->class_of[byte] = number[dfa->class_of[byte]];
	dfa->classes = count;
	dfa->next.count = dfa->rights.count * count;
}

void pinfold_automaton_minimise(struct pinfold_automaton *dfa)
{
	struct partition partition __cleanup(release_partition) = { .dfa = dfa };

	invert(&partition);
	split_by_rights(&partition);
	for (size_t i = 1; i < partition.count; i++)
		split_by_arrivals(&partition, partition.blocks[i]);
	merge_states(dfa, &partition);
	merge_classes(dfa);
}
