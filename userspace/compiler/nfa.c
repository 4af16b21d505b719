// SPDX-License-Identifier: GPL-2.0-or-later
#include "compiler/automaton.h"
#include "util/alloc.h"

/* A node's shape is these words, and then its edges in order. */
enum {
	SHAPE_SCOPE,
	SHAPE_MARKS,
	SHAPE_LOOP,
	SHAPE_FLOATING,
	SHAPE_EDGES
};

struct merger {
	const struct pinfold_trie *trie;
	struct pinfold_nfa *nfa;
	uint32_t *merged; /* for each node of the trie, its number in the NFA plus one */
	struct pinfold_words shape;
	uint32_t scope;
};

static int compare_edges(const void *a, const void *b)
{
	const uint32_t *left = a, *right = b;
	size_t i = left[0] == right[0];

	return (left[i] > right[i]) - (left[i] < right[i]);
}

static uint32_t add_shape(struct pinfold_nfa *nfa, struct pinfold_words *shape)
{
	size_t edge_words = shape->count - SHAPE_EDGES;
	struct pinfold_nfa_node *node;
	uint32_t id;

	if (edge_words > 2)
		qsort(shape->at + SHAPE_EDGES, edge_words / 2, 2 * sizeof(uint32_t), compare_edges);
	id = pinfold_intern_add(&nfa->shapes, shape->at, shape->count);
	if (id < nfa->count)
		return id;

	node = pinfold_append(nfa->nodes, nfa->count);
	node->scope = shape->at[SHAPE_SCOPE];
	node->marks = shape->at[SHAPE_MARKS];
	node->loop = shape->at[SHAPE_LOOP];
	node->floating = shape->at[SHAPE_FLOATING];
	node->last = nfa->shapes.words.count;
	node->first = node->last - edge_words;
	node->reach = node->marks;
	for (size_t i = SHAPE_EDGES; i < shape->count; i += 2)
		node->reach |= nfa->nodes[shape->at[i + 1]].reach;
	return id;
}

/* Recurses as deep as a pattern is long. */
static uint32_t merge(struct merger *merger, uint32_t index)
{
	const struct pinfold_trie_node *node = &merger->trie->nodes[index];
	const struct pinfold_trie_edge *edges = merger->trie->edges;
	struct pinfold_words *shape = &merger->shape;

	if (merger->merged[index])
		return merger->merged[index] - 1;
	for (uint32_t i = node->edges; i; i = edges[i].next)
		merge(merger, edges[i].to);

	shape->count = 0;
	pinfold_words_add(shape, merger->scope);
	pinfold_words_add(shape, node->marks);
	pinfold_words_add(shape, node->loop);
	pinfold_words_add(shape, node->floating);
	for (uint32_t i = node->edges; i; i = edges[i].next) {
		pinfold_words_add(shape, edges[i].set);
		pinfold_words_add(shape, merger->merged[edges[i].to] - 1);
	}
	merger->merged[index] = add_shape(merger->nfa, shape) + 1;
	return merger->merged[index] - 1;
}

bool pinfold_nfa_build(struct pinfold_nfa *nfa, const struct pinfold_rulebook *book)
{
	struct pinfold_trie trie __cleanup(pinfold_trie_release) = {};
	struct merger merger = { .trie = &trie, .nfa = nfa };

	if (!pinfold_trie_build(&trie, book))
		return false;
	merger.merged = pinfold_alloc(trie.node_count, sizeof(*merger.merged));
	for (; merger.scope < trie.scope_count; merger.scope++) {
		const struct pinfold_trie_scope *scope = &trie.scopes[merger.scope];

		for (size_t i = 0; i < ARRAY_SIZE(scope->roots); i++)
			pinfold_words_add(&nfa->roots, merge(&merger, scope->roots[i]));
	}
	free(merger.merged);
	pinfold_words_release(&merger.shape);
	nfa->sets = trie.sets;
	trie.sets = (struct pinfold_intern){};
	return true;
}

void pinfold_nfa_release(struct pinfold_nfa *nfa)
{
	free(nfa->nodes);
	pinfold_intern_release(&nfa->shapes);
	pinfold_intern_release(&nfa->sets);
	pinfold_words_release(&nfa->roots);
}
