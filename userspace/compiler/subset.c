// SPDX-License-Identifier: GPL-2.0-only
/*
 * The subset construction. A state is the rights that hold for everything
 * beneath it, the nodes that can still add to them, what it passes on, and its position.
 */
#include <string.h>

#include "../../kmod/dfa.h"
#include "compiler/automaton.h"
#include "rules/token.h"
#include "util/alloc.h"

/* These bound the time that a refusal takes. */
#define CELLS_MAX (8 << 20)
#define WORK_MAX (23 << 20)

#define NO_STATE UINT32_MAX

/* Only DENY and HIDDEN take these away, so a state can pass them on and forget them. */
#define PASSABLE (PINFOLD_RIGHT_READ | PINFOLD_RIGHT_CONNECT | PINFOLD_RIGHT_WATCH)

/* Bytes of one kind keep the same loops going. */
enum byte_kind {
	BYTE_SLASH,
	BYTE_CONTINUATION,
	BYTE_OTHER,
	BYTE_KINDS
};

/* No path has an empty name, and following those would take a third of the table. */
enum position {
	AT_START,
	IN_ABSTRACT_NAME,
	IN_NAME,
	AFTER_SLASH,
};

struct builder {
	const struct pinfold_nfa *nfa;
	struct pinfold_automaton *dfa;
	bool lean;
	struct pinfold_intern states;
	uint8_t kind_of[256]; /* for each class */
	struct pinfold_words *set_classes; /* for each set */
	struct pinfold_words looping[BYTE_KINDS]; /* the nodes that stay */
	struct pinfold_words targets[256]; /* the nodes that each class leads to */
	struct pinfold_words state; /* that is being put together */
	uint32_t *seen; /* for each node, the last round that added it */
	uint32_t round;
	size_t work;
};

/* The nodes of one scope in a state, and what they say together. */
struct run {
	size_t end;
	unsigned int here; /* of this name */
	unsigned int beneath; /* of everything from here on */
	unsigned int reach; /* of what the other nodes may yet match */
};

static void find_classes(struct builder *builder)
{
	const struct pinfold_intern *sets = &builder->nfa->sets;
	struct pinfold_automaton *dfa = builder->dfa;
	uint8_t sample[256];

	for (size_t i = 0; i < sets->ends.count; i++) {
		uint16_t split[256][2] = {};

		dfa->classes = 0;
		for (unsigned int byte = 0; byte < 256; byte++) {
			bool member = pinfold_set_has(sets->words.at + i * PINFOLD_SET_WORDS, byte);
			uint16_t *column = &split[dfa->class_of[byte]][member];

			if (!*column)
				*column = ++dfa->classes;
			dfa->class_of[byte] = *column - 1;
			sample[*column - 1] = byte;
		}
	}
	builder->set_classes = pinfold_alloc(sets->ends.count, sizeof(*builder->set_classes));
	for (size_t column = 0; column < dfa->classes; column++) {
		uint8_t byte = sample[column];

		builder->kind_of[column] = pinfold_byte_continues(byte) ? BYTE_CONTINUATION :
									  BYTE_OTHER;
		if (byte == '/')
			builder->kind_of[column] = BYTE_SLASH;
		for (size_t i = 0; i < sets->ends.count; i++)
			if (pinfold_set_has(sets->words.at + i * PINFOLD_SET_WORDS, byte))
				pinfold_words_add(&builder->set_classes[i], column);
	}
}

static void add_node(struct builder *builder, uint32_t id)
{
	const struct pinfold_nfa_node *node = &builder->nfa->nodes[id];
	const uint32_t *edges = builder->nfa->shapes.words.at;
	uint32_t i = node->first;

	if (builder->seen[id] == builder->round)
		return;
	builder->seen[id] = builder->round;
	for (; i < node->last && edges[i] == PINFOLD_SET_EMPTY; i += 2)
		add_node(builder, edges[i + 1]);
	if (i < node->last || node->marks || node->loop)
		pinfold_words_add(&builder->state, id);
}

static bool holds_beneath(const struct pinfold_nfa_node *node)
{
	return node->loop == PINFOLD_SET_ALL && node->marks;
}

static struct run read_run(const struct pinfold_nfa *nfa, const uint32_t *state, size_t start,
			   size_t count)
{
	uint32_t scope = nfa->nodes[state[start]].scope;
	struct run run = { .end = start };

	for (; run.end < count && nfa->nodes[state[run.end]].scope == scope; run.end++) {
		const struct pinfold_nfa_node *node = &nfa->nodes[state[run.end]];

		run.here |= node->marks;
		if (holds_beneath(node))
			run.beneath |= node->marks;
		else
			run.reach |= node->reach;
	}
	return run;
}

/* The marks that a scope's nodes must be able to reach, to be worth keeping. */
static void find_wanted(const struct run *run, unsigned int held, unsigned int *settled,
			unsigned int *open)
{
	unsigned int rights = run->beneath & PINFOLD_RIGHT_ALL;

	*settled = 0;
	*open = 0;
	if (run->beneath & PINFOLD_MARK_EXCEPT)
		return;
	*settled = rights & ~held;
	if (!(run->beneath & PINFOLD_MARK_SKIP))
		*open = run->reach & PINFOLD_RIGHT_ALL & ~pinfold_rights_saturate(held | rights);
	if (*open)
		*open |= PINFOLD_MARK_SKIP;
	if (*open || *settled)
		*open |= PINFOLD_MARK_EXCEPT;
}

/* The restrictions that add nothing, where no grant but the @possible ones can come. */
static unsigned int find_moot(unsigned int possible)
{
	return (possible & PINFOLD_RIGHT_WRITE ?
			0 :
			PINFOLD_RIGHT_PROTECT | PINFOLD_RIGHT_GUARD | PINFOLD_RIGHT_LEAD |
				PINFOLD_RIGHT_PLAIN | PINFOLD_RIGHT_CASELESS) |
	       (possible & PINFOLD_RIGHT_READ ? 0 : PINFOLD_RIGHT_WATCH);
}

/*
 * Without this, every floating name would be followed beneath every denied
 * folder, and in every place that its rule skips.
 */
static void prune(const struct pinfold_nfa *nfa, struct pinfold_words *state, bool lean,
		  unsigned int passable)
{
	unsigned int held = state->at[0], possible = held, moot;
	size_t kept = 1;
	struct run run;

	for (size_t i = 1; i < state->count; i = run.end) {
		run = read_run(nfa, state->at, i, state->count);
		possible |= run.beneath | run.reach;
		if (!((run.beneath | run.reach) & PINFOLD_MARK_EXCEPT))
			held |= run.beneath & PINFOLD_RIGHT_ALL;
	}
	held = pinfold_rights_saturate(held);
	moot = lean ? find_moot(possible) : 0;
	for (size_t i = 1; i < state->count;) {
		unsigned int settled, open, open_anywhere;

		run = read_run(nfa, state->at, i, state->count);
		find_wanted(&run, held & ~passable, &settled, &open_anywhere);
		open = open_anywhere;
		if (held & passable)
			find_wanted(&run, held, &settled, &open);
		for (; i < run.end; i++) {
			const struct pinfold_nfa_node *node = &nfa->nodes[state->at[i]];
			unsigned int wanted = node->floating ? open_anywhere : open;

			if (holds_beneath(node))
				wanted = settled;
			if (node->reach & wanted & ~(node->floating ? moot : 0))
				state->at[kept++] = state->at[i];
		}
	}
	state->at[0] = held;
	state->count = kept;
}

static enum position advance(enum position position, enum byte_kind kind)
{
	if (position == IN_ABSTRACT_NAME || (position == AT_START && kind != BYTE_SLASH))
		return IN_ABSTRACT_NAME;
	return kind == BYTE_SLASH ? AFTER_SLASH : IN_NAME;
}

/* Whether a pattern from the root is still being matched, which what is held may make moot. */
static bool follows_root(const struct pinfold_nfa *nfa, const struct pinfold_words *state)
{
	for (size_t i = 1; i < state->count; i++)
		if (!nfa->nodes[state->at[i]].floating && !holds_beneath(&nfa->nodes[state->at[i]]))
			return true;
	return false;
}

static unsigned int passable_at(const struct builder *builder, enum position position)
{
	return builder->lean || position < IN_NAME ? 0 : PASSABLE;
}

static uint32_t find_state(struct builder *builder, unsigned int held, enum position position,
			   const struct pinfold_words *looping, const struct pinfold_words *targets)
{
	unsigned int passable = passable_at(builder, position), passed;
	struct pinfold_words *state = &builder->state;

	builder->round++;
	state->count = 0;
	pinfold_words_add(state, held);
	for (size_t i = 0; i < looping->count; i++)
		add_node(builder, looping->at[i]);
	for (size_t i = 0; i < targets->count; i++)
		add_node(builder, targets->at[i]);
	builder->work += state->count;
	pinfold_words_sort(state->at + 1, state->count - 1);
	prune(builder->nfa, state, builder->lean, passable);
	if (state->at[0] & PINFOLD_RIGHT_DENY)
		passable = 0;
	passed = state->at[0] & ~held & passable;
	if (passable && !follows_root(builder->nfa, state))
		state->at[0] &= ~passable;
	pinfold_words_add(state, passed);
	pinfold_words_add(state, position);
	return pinfold_intern_add(&builder->states, state->at, state->count);
}

static unsigned int rights_of(const struct pinfold_nfa *nfa, const uint32_t *state, size_t count,
			      unsigned int passable)
{
	unsigned int rights = state[0] & ~passable;
	struct run run;

	for (size_t i = 1; i < count; i = run.end) {
		run = read_run(nfa, state, i, count);
		if (!(run.here & PINFOLD_MARK_EXCEPT))
			rights |= run.here & PINFOLD_RIGHT_ALL;
	}
	return pinfold_rights_normalise(rights);
}

static void spread_node(struct builder *builder, uint32_t id)
{
	const struct pinfold_nfa_node *node = &builder->nfa->nodes[id];
	const uint32_t *edges = builder->nfa->shapes.words.at;

	if (node->loop == PINFOLD_SET_ALL)
		pinfold_words_add(&builder->looping[BYTE_SLASH], id);
	if (node->loop == PINFOLD_SET_ALL || node->loop == PINFOLD_SET_NAME)
		pinfold_words_add(&builder->looping[BYTE_OTHER], id);
	if (node->loop)
		pinfold_words_add(&builder->looping[BYTE_CONTINUATION], id);
	for (uint32_t i = node->first; i < node->last; i += 2) {
		const struct pinfold_words *classes = &builder->set_classes[edges[i]];

		for (size_t j = 0; j < classes->count; j++)
			pinfold_words_add(&builder->targets[classes->at[j]], edges[i + 1]);
		builder->work += classes->count / 4;
	}
}

static bool lead_alike(const struct builder *builder, size_t a, size_t b)
{
	const struct pinfold_words *left = &builder->targets[a], *right = &builder->targets[b];

	return builder->kind_of[a] == builder->kind_of[b] && left->count == right->count &&
	       left->at[0] == right->at[0] &&
	       !memcmp(left->at, right->at, left->count * sizeof(*left->at));
}

static void add_row(struct builder *builder, uint32_t id)
{
	uint32_t usual[BYTE_KINDS] = { NO_STATE, NO_STATE, NO_STATE }, *row;
	struct pinfold_automaton *dfa = builder->dfa;
	size_t count, distinct_count = 0;
	const uint32_t *state = pinfold_intern_get(&builder->states, id, &count);
	enum position position = state[--count];
	unsigned int passed = state[--count], held = state[0];
	uint8_t distinct[256];

	pinfold_words_add(&dfa->rights,
			  rights_of(builder->nfa, state, count, passable_at(builder, position)) |
				  passed << PINFOLD_DFA_NUMBER_BITS);
	for (size_t i = 1; i < count; i++)
		spread_node(builder, state[i]);
	pinfold_words_reserve(&dfa->next, dfa->classes);
	row = dfa->next.at + dfa->next.count;
	dfa->next.count += dfa->classes;

	/* Most classes are on no edge, and most of the others share theirs with another. */
	for (size_t column = 0; column < dfa->classes; column++) {
		const struct pinfold_words *targets = &builder->targets[column];
		enum byte_kind kind = builder->kind_of[column];
		enum position next = advance(position, kind);
		size_t i = 0;

		if (position == AFTER_SLASH && kind == BYTE_SLASH) {
			row[column] = id;
			continue;
		}
		if (!targets->count) {
			if (usual[kind] == NO_STATE)
				usual[kind] = find_state(builder, held, next,
							 &builder->looping[kind], targets);
			row[column] = usual[kind];
			continue;
		}
		while (i < distinct_count && !lead_alike(builder, column, distinct[i]))
			i++;
		if (i < distinct_count) {
			row[column] = row[distinct[i]];
			continue;
		}
		distinct[distinct_count++] = column;
		row[column] = find_state(builder, held, next, &builder->looping[kind], targets);
	}
	for (size_t column = 0; column < dfa->classes; column++)
		builder->targets[column].count = 0;
	for (size_t kind = 0; kind < BYTE_KINDS; kind++)
		builder->looping[kind].count = 0;
}

static void release_builder(struct builder *builder)
{
	for (size_t i = 0; i < builder->nfa->sets.ends.count; i++)
		pinfold_words_release(&builder->set_classes[i]);
	for (size_t i = 0; i < ARRAY_SIZE(builder->targets); i++)
		pinfold_words_release(&builder->targets[i]);
	for (size_t i = 0; i < ARRAY_SIZE(builder->looping); i++)
		pinfold_words_release(&builder->looping[i]);
	pinfold_words_release(&builder->state);
	pinfold_intern_release(&builder->states);
	free(builder->set_classes);
	free(builder->seen);
}

bool pinfold_automaton_build(struct pinfold_automaton *dfa, const struct pinfold_nfa *nfa,
			     bool lean)
{
	struct builder builder __cleanup(release_builder) = { .nfa = nfa,
							      .dfa = dfa,
							      .lean = lean };

	find_classes(&builder);
	builder.seen = pinfold_alloc(nfa->count, sizeof(*builder.seen));
	find_state(&builder, 0, AT_START, &builder.looping[BYTE_OTHER], &nfa->roots);
	for (uint32_t id = 0; id < builder.states.ends.count; id++) {
		if (builder.states.ends.count * dfa->classes > CELLS_MAX || builder.work > WORK_MAX)
			return false;
		add_row(&builder, id);
	}
	return true;
}

void pinfold_automaton_release(struct pinfold_automaton *dfa)
{
	pinfold_words_release(&dfa->rights);
	pinfold_words_release(&dfa->next);
}
