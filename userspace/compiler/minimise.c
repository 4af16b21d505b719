// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Hopcroft's algorithm. Size is not the only reason: the kernel lets a folder
 * move only between equal states, so states that mean the same must be one.
 */
#include <string.h>

#include "compiler/automaton.h"
#include "util/alloc.h"

/* A range of the partition's order. Its marked states come first. */
struct block {
	uint32_t start, marked, end;
};

/* Transitions, sorted by their targets. */
struct inverse {
	uint32_t *arrivals;
	uint32_t *first; /* for each state, and one more */
};

struct partition {
	const struct pinfold_automaton *dfa;
	struct block *blocks;
	size_t count;
	uint32_t *order; /* the states, block by block */
	uint32_t *place; /* of each state in the order */
	uint32_t *block_of;
	struct inverse by_edge; /* source << PINFOLD_CLASS_BITS | class */
	struct inverse by_usual; /* source */
	struct pinfold_words touched; /* blocks with marked states */

	/* What the current splitter tells apart. */
	struct pinfold_words usual_sources;
	struct pinfold_words sources[256]; /* by class */
	struct pinfold_words classes; /* those that have sources */
};

static void release_partition(struct partition *partition)
{
	free(partition->blocks);
	free(partition->order);
	free(partition->place);
	free(partition->block_of);
	free(partition->by_edge.arrivals);
	free(partition->by_edge.first);
	free(partition->by_usual.arrivals);
	free(partition->by_usual.first);
	pinfold_words_release(&partition->usual_sources);
	pinfold_words_release(&partition->classes);
	pinfold_words_release(&partition->touched);
	for (size_t i = 0; i < ARRAY_SIZE(partition->sources); i++)
		pinfold_words_release(&partition->sources[i]);
}

/* Counts the arrivals at each state, and leaves @first at the end of each state's range. */
static void count_arrivals(struct inverse *inverse, size_t states,
			   const struct pinfold_words *transitions, unsigned int shift)
{
	inverse->arrivals = pinfold_resize(NULL, transitions->count, sizeof(*inverse->arrivals));
	inverse->first = pinfold_alloc(states + 1, sizeof(*inverse->first));
	for (size_t i = 0; i < transitions->count; i++)
		inverse->first[transitions->at[i] >> shift]++;
	for (size_t state = 0; state < states; state++)
		inverse->first[state + 1] += inverse->first[state];
}

static void invert(struct partition *partition)
{
	struct inverse *by_edge = &partition->by_edge, *by_usual = &partition->by_usual;
	const struct pinfold_automaton *dfa = partition->dfa;

	count_arrivals(by_edge, dfa->rights.count, &dfa->edges, PINFOLD_CLASS_BITS);
	count_arrivals(by_usual, dfa->rights.count, &dfa->usual, 0);
	for (uint32_t state = 0, i = 0; state < dfa->rights.count; state++) {
		by_usual->arrivals[--by_usual->first[dfa->usual.at[state]]] = state;
		for (; i < dfa->ends.at[state]; i++) {
			uint32_t edge = dfa->edges.at[i];

			by_edge->arrivals[--by_edge->first[edge >> PINFOLD_CLASS_BITS]] =
				state << PINFOLD_CLASS_BITS | (uint8_t)edge;
		}
	}
}

static inline void mark(struct partition *partition, uint32_t state)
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
	uint32_t used = 0;

	partition->blocks = pinfold_alloc(rights->count, sizeof(*partition->blocks));
	partition->order = pinfold_alloc(rights->count, sizeof(*partition->order));
	partition->place = pinfold_alloc(rights->count, sizeof(*partition->place));
	partition->block_of = pinfold_alloc(rights->count, sizeof(*partition->block_of));
	partition->blocks[partition->count++].end = rights->count;
	for (uint32_t state = 0; state < rights->count; state++) {
		partition->order[state] = state;
		partition->place[state] = state;
		used |= rights->at[state];
	}
	for (uint32_t bit = 1; bit; bit <<= 1) {
		if (!(used & bit))
			continue;
		for (uint32_t state = 0; state < rights->count; state++)
			if (rights->at[state] & bit)
				mark(partition, state);
		split_marked(partition);
	}
}

static inline void add_source(struct partition *partition, uint8_t class, uint32_t state)
{
	if (!partition->sources[class].count)
		pinfold_words_add(&partition->classes, class);
	pinfold_words_add(&partition->sources[class], state);
}

/*
 * The states whose usual transition enters the splitter are split off first. After that, each class
 * only has to split off the states for which it differs: its edge enters the splitter and the usual
 * transition doesn't, or the reverse. So the work depends on the edges, not on the classes.
 */
static void find_sources(struct partition *partition, uint32_t splitter, uint32_t target)
{
	const struct inverse *by_edge = &partition->by_edge, *by_usual = &partition->by_usual;
	const struct pinfold_automaton *dfa = partition->dfa;
	const uint32_t *block_of = partition->block_of;

	for (uint32_t i = by_edge->first[target]; i < by_edge->first[target + 1]; i++) {
		uint32_t state = by_edge->arrivals[i] >> PINFOLD_CLASS_BITS;

		if (block_of[dfa->usual.at[state]] != splitter)
			add_source(partition, by_edge->arrivals[i], state);
	}
	for (uint32_t i = by_usual->first[target]; i < by_usual->first[target + 1]; i++) {
		uint32_t state = by_usual->arrivals[i];

		pinfold_words_add(&partition->usual_sources, state);
		for (size_t j = pinfold_automaton_first_edge(dfa, state); j < dfa->ends.at[state];
		     j++)
			if (block_of[dfa->edges.at[j] >> PINFOLD_CLASS_BITS] != splitter)
				add_source(partition, dfa->edges.at[j], state);
	}
}

/* Empties @states. */
static void split_off(struct partition *partition, struct pinfold_words *states)
{
	while (states->count)
		mark(partition, states->at[--states->count]);
	if (partition->touched.count)
		split_marked(partition);
}

static void split_by_arrivals(struct partition *partition, uint32_t splitter)
{
	const struct block *block = &partition->blocks[splitter];
	struct pinfold_words *classes = &partition->classes;

	for (uint32_t i = block->start; i < block->end; i++)
		find_sources(partition, splitter, partition->order[i]);
	split_off(partition, &partition->usual_sources);
	while (classes->count)
		split_off(partition, &partition->sources[classes->at[--classes->count]]);
}

/* Numbers the blocks in the order of their first states, so that the start stays state 0. */
static void merge_states(struct pinfold_automaton *dfa, const struct partition *partition)
{
	uint32_t *number __free = pinfold_alloc(partition->count, sizeof(*number));
	const uint32_t *block_of = partition->block_of;
	struct pinfold_words samples __words = {};
	struct pinfold_automaton merged = { .classes = dfa->classes };

	for (uint32_t state = 0; state < dfa->rights.count; state++) {
		if (!number[block_of[state]]) {
			pinfold_words_add(&samples, state);
			number[block_of[state]] = samples.count;
		}
	}
	for (size_t i = 0; i < samples.count; i++) {
		uint32_t state = samples.at[i], usual = number[block_of[dfa->usual.at[state]]] - 1;

		for (size_t j = pinfold_automaton_first_edge(dfa, state); j < dfa->ends.at[state];
		     j++) {
			uint32_t edge = dfa->edges.at[j];
			uint32_t target = number[block_of[edge >> PINFOLD_CLASS_BITS]] - 1;

			if (target != usual)
				pinfold_words_add(&merged.edges,
						  target << PINFOLD_CLASS_BITS | (uint8_t)edge);
		}
		pinfold_words_add(&merged.rights, dfa->rights.at[state]);
		pinfold_words_add(&merged.usual, usual);
		pinfold_words_add(&merged.ends, merged.edges.count);
	}
	memcpy(merged.class_of, dfa->class_of, sizeof(merged.class_of));
	pinfold_automaton_release(dfa);
	*dfa = merged;
}

/* Two classes are one if they have the same edges. The edges of both stay, and say the same. */
static void merge_classes(struct pinfold_automaton *dfa)
{
	struct pinfold_intern distinct __intern = {};
	struct pinfold_words columns[256] = {};
	uint8_t number[256];

	for (uint32_t state = 0, i = 0; state < dfa->rights.count; state++) {
		for (; i < dfa->ends.at[state]; i++) {
			struct pinfold_words *column = &columns[(uint8_t)dfa->edges.at[i]];

			pinfold_words_add(column, state);
			pinfold_words_add(column, dfa->edges.at[i] >> PINFOLD_CLASS_BITS);
		}
	}
	for (size_t class = 0; class < dfa->classes; class ++) {
		pinfold_words_add(&columns[class], 0); /* a run can't be empty */
		number[class] = pinfold_intern_add(&distinct, columns[class].at,
						   columns[class].count);
		pinfold_words_release(&columns[class]);
	}
	for (size_t i = 0; i < dfa->edges.count; i++) {
		uint8_t class = dfa->edges.at[i];

		dfa->edges.at[i] += number[class] - class;
	}
	for (size_t byte = 0; byte < 256; byte++)
		dfa->class_of[byte] = number[dfa->class_of[byte]];
	dfa->classes = distinct.ends.count;
}

void pinfold_automaton_minimise(struct pinfold_automaton *dfa)
{
	struct partition partition __cleanup(release_partition) = { .dfa = dfa };

	invert(&partition);
	split_by_rights(&partition);
	for (size_t i = 1; i < partition.count; i++)
		split_by_arrivals(&partition, i);
	merge_states(dfa, &partition);
	merge_classes(dfa);
}
