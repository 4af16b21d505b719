/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stages of the compiler:
 *
 *	trie.c		rules to tries, in which patterns share their beginnings
 *	nfa.c		equal nodes merged, so that they share their endings too
 *	subset.c	to a DFA, leaving out what can no longer change a verdict
 *	minimise.c	equal states merged, and then equal byte classes
 *
 * Rules with the same except and skip form a scope, and share its nodes.
 */
#ifndef PINFOLD_COMPILER_AUTOMATON_H
#define PINFOLD_COMPILER_AUTOMATON_H

#include "compiler/intern.h"
#include "rules/rulebook.h"

/* A node's marks are PINFOLD_RIGHT_* bits, and these. */
#define PINFOLD_MARK_EXCEPT 0x10000
#define PINFOLD_MARK_SKIP 0x20000

#define PINFOLD_SET_WORDS (256 / 32)

/* The byte sets with fixed numbers. An edge with the empty set is an epsilon transition. */
enum pinfold_set {
	PINFOLD_SET_EMPTY,
	PINFOLD_SET_ALL,
	PINFOLD_SET_NAME, /* all but the slash */
	PINFOLD_SET_CONTINUATION, /* of a UTF-8 character */
	PINFOLD_SET_LOOPS
};

struct pinfold_trie_node {
	uint32_t edges; /* the first of a list; 0 ends it */
	uint32_t marks;
	uint8_t loop; /* the set of bytes on which it stays */
	bool floating; /* it comes after a "**" */
};

struct pinfold_trie_edge {
	uint32_t next;
	uint32_t set;
	uint32_t to;
	uint32_t token; /* the pattern token that this edge begins, or 0 */
	uint32_t end; /* the node after that token */
};

/* A scope's four tries share no node, so that each can be pruned without the others. */
enum pinfold_root {
	PINFOLD_ROOT_GRANTS,
	PINFOLD_ROOT_RESTRICTIONS,
	PINFOLD_ROOT_EXCEPT,
	PINFOLD_ROOT_SKIP,
	PINFOLD_ROOTS
};

struct pinfold_trie_scope {
	uint32_t roots[PINFOLD_ROOTS];
};

/* It has no cycle, except for a node's loop to itself. */
struct pinfold_trie {
	struct pinfold_trie_node *nodes;
	struct pinfold_trie_edge *edges;
	struct pinfold_trie_scope *scopes;
	size_t node_count, edge_count, scope_count;
	struct pinfold_intern sets;
	uint32_t byte_sets[2][256]; /* for each byte, as it is and folded; 0 until it is needed */
};

struct pinfold_nfa_node {
	uint32_t scope;
	uint32_t first, last; /* its edges, as pairs of set and target in the words */
	uint32_t marks;
	uint32_t reach; /* the marks of this node and of all after it */
	uint8_t loop;
	bool floating;
};

/* The nodes are in the order of their scopes. */
struct pinfold_nfa {
	struct pinfold_nfa_node *nodes;
	size_t count;
	struct pinfold_intern shapes;
	struct pinfold_intern sets;
	struct pinfold_words roots;
};

#define PINFOLD_CLASS_BITS 8

/*
 * A DFA that starts in state 0. Most byte classes lead from a state to the same place, so a state
 * has one usual target, and an edge for each class that leads elsewhere.
 */
struct pinfold_automaton {
	uint8_t class_of[256];
	size_t classes;
	/* These three have a word for each state. */
	struct pinfold_words rights; /* the high half has the rights that the state passes on */
	struct pinfold_words usual;
	struct pinfold_words ends; /* of its edges */
	struct pinfold_words edges; /* target << PINFOLD_CLASS_BITS | class */
};

static inline size_t pinfold_automaton_first_edge(const struct pinfold_automaton *dfa, size_t state)
{
	return state ? dfa->ends.at[state - 1] : 0;
}

/* Each output starts out zeroed, and is released even after a failure. False: too large. */
bool pinfold_trie_build(struct pinfold_trie *trie, const struct pinfold_rulebook *book);
/* Adds to @key all of @book that its trie depends on. */
void pinfold_trie_spell(const struct pinfold_rulebook *book, struct pinfold_words *key);
void pinfold_trie_release(struct pinfold_trie *trie);

bool pinfold_nfa_build(struct pinfold_nfa *nfa, const struct pinfold_rulebook *book);
void pinfold_nfa_release(struct pinfold_nfa *nfa);

/*
 * @lean is for tables under which whatever isn't granted is refused. Patterns with "**" are then
 * dropped wherever they can't change a verdict. Without it they are matched everywhere, and to
 * keep the table small, states pass some rights on to all later states.
 */
bool pinfold_automaton_build(struct pinfold_automaton *dfa, const struct pinfold_nfa *nfa,
			     bool lean);
void pinfold_automaton_minimise(struct pinfold_automaton *dfa);
void pinfold_automaton_release(struct pinfold_automaton *dfa);

static inline bool pinfold_set_has(const uint32_t *set, uint8_t byte)
{
	return set[byte / 32] >> byte % 32 & 1;
}

#endif
