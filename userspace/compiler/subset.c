// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The subset construction. A state consists of the rights that are "held" for everything beneath
 * it, the NFA nodes that can still add rights, the rights that it passes on, and its position in
 * the path.
 */
#include <string.h>

#include "../../kmod/dfa.h"
#include "compiler/automaton.h"
#include "util/alloc.h"

/* These bound the time spent on a policy that is too complex. */
#define CELLS_MAX (8 << 20)
#define WORK_MAX (23 << 20)

/* Patterns hardly ever name this byte, so it shows where a state's usual transition leads. */
#define USUAL_BYTE 1

/* Only DENY and HIDDEN take these away, so a state can pass them on and forget them. */
#define PASSABLE (PINFOLD_RIGHT_READ | PINFOLD_RIGHT_CONNECT | PINFOLD_RIGHT_WATCH)

/* No path has an empty name, and following those would take a third of the table. */
enum position {
	AT_START,
	IN_ABSTRACT_NAME,
	IN_NAME,
	AFTER_SLASH,
};

/* A byte set is "wide" if it has USUAL_BYTE. Most classes then belong to it. */
struct set {
	bool wide;
	struct pinfold_words classes; /* those that a wide set lacks, or that another set has */
};

/* How one byte class differs from the usual one, for the state whose row is being made. */
struct column {
	bool listed; /* in the builder's @unusual */
	bool narrowed; /* some wide edge lacks it */
	struct pinfold_words targets; /* of the other edges that have it */
};

/* A move is these words, and then the targets of the edges that aren't wide. */
enum {
	MOVE_HELD,
	MOVE_POSITION,
	MOVE_WIDE, /* the number of a list in the builder's @lists */
	MOVE_TARGETS
};

struct builder {
	const struct pinfold_nfa *nfa;
	struct pinfold_automaton *dfa;
	bool lean;
	struct set *sets;
	uint8_t sample[256]; /* a byte of each class */
	struct pinfold_intern states;

	/* Many states make the same move, and the state that it leads to is worked out only once. */
	struct pinfold_intern lists; /* a 0, and then the targets of some wide edges */
	struct pinfold_intern moves;
	struct pinfold_words results; /* the state after each move */

	/* The row that is being made. */
	struct pinfold_words wide; /* its wide edges, as pairs of set and target */
	struct column columns[256];
	struct pinfold_words unusual; /* classes */

	struct pinfold_words key; /* a list or a move that is being put together */
	struct pinfold_words state; /* that is being put together */
	uint32_t *seen; /* for each node, the last round that added it */
	uint32_t round;
	size_t work;
};

/* A state's nodes from one scope, and the union of their marks. */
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

	for (size_t i = 0; i < sets->ends.count; i++) {
		uint16_t split[256][2] = {};

		dfa->classes = 0;
		for (unsigned int byte = 0; byte < 256; byte++) {
			bool member = pinfold_set_has(sets->words.at + i * PINFOLD_SET_WORDS, byte);
			uint16_t *column = &split[dfa->class_of[byte]][member];

			if (!*column)
				*column = ++dfa->classes;
			dfa->class_of[byte] = *column - 1;
			builder->sample[*column - 1] = byte;
		}
	}
}

static bool set_has(const struct builder *builder, uint32_t set, uint8_t byte)
{
	return pinfold_set_has(builder->nfa->sets.words.at + set * PINFOLD_SET_WORDS, byte);
}

static void describe_sets(struct builder *builder)
{
	size_t count = builder->nfa->sets.ends.count;

	builder->sets = pinfold_alloc(count, sizeof(*builder->sets));
	for (size_t i = 0; i < count; i++) {
		struct set *set = &builder->sets[i];

		set->wide = set_has(builder, i, USUAL_BYTE);
		for (size_t class = 0; class < builder->dfa->classes; class ++)
			if (set_has(builder, i, builder->sample[class]) != set->wide)
				pinfold_words_add(&set->classes, class);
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

static inline struct run read_run(const struct pinfold_nfa *nfa, const uint32_t *state,
				  size_t start, size_t count)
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
static inline void find_wanted(const struct run *run, unsigned int held, unsigned int *settled,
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

/* The restrictions that make no difference where only the @possible rights can be granted. */
static unsigned int find_moot(unsigned int possible)
{
	return (possible & PINFOLD_RIGHT_WRITE ?
			0 :
			PINFOLD_RIGHT_PROTECT | PINFOLD_RIGHT_GUARD | PINFOLD_RIGHT_LEAD |
				PINFOLD_RIGHT_PLAIN | PINFOLD_RIGHT_CASELESS) |
	       (possible & PINFOLD_RIGHT_READ ? 0 : PINFOLD_RIGHT_WATCH);
}

/*
 * Drops the nodes that can no longer change a verdict. Otherwise every "**" pattern would be
 * followed beneath every denied folder, and in every place that its rule skips.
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

static enum position advance(enum position position, uint8_t byte)
{
	if (position == IN_ABSTRACT_NAME || (position == AT_START && byte != '/'))
		return IN_ABSTRACT_NAME;
	return byte == '/' ? AFTER_SLASH : IN_NAME;
}

/* Whether a pattern without "**" is still being matched. The held rights may yet prune it. */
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

/* The state that the move in the builder's key leads to. */
static uint32_t find_state(struct builder *builder)
{
	const struct pinfold_words *move = &builder->key;
	enum position position = move->at[MOVE_POSITION];
	unsigned int held = move->at[MOVE_HELD], passable = passable_at(builder, position), passed;
	struct pinfold_words *state = &builder->state;
	size_t count;
	const uint32_t *wide = pinfold_intern_get(&builder->lists, move->at[MOVE_WIDE], &count);

	builder->round++;
	state->count = 0;
	pinfold_words_add(state, held);
	for (size_t i = 1; i < count; i++)
		add_node(builder, wide[i]);
	for (size_t i = MOVE_TARGETS; i < move->count; i++)
		add_node(builder, move->at[i]);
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

static uint32_t make_move(struct builder *builder, unsigned int held, enum position position,
			  uint32_t wide, const struct pinfold_words *targets)
{
	struct pinfold_words *move = &builder->key;
	uint32_t id;

	move->count = 0;
	pinfold_words_add(move, held);
	pinfold_words_add(move, position);
	pinfold_words_add(move, wide);
	for (size_t i = 0; i < targets->count; i++)
		pinfold_words_add(move, targets->at[i]);
	builder->work += move->count;
	id = pinfold_intern_add(&builder->moves, move->at, move->count);
	if (id == builder->results.count)
		pinfold_words_add(&builder->results, find_state(builder));
	return builder->results.at[id];
}

/* Returns the number of the list of the nodes to which the row's wide edges lead on @byte. */
static uint32_t list_wide(struct builder *builder, uint8_t byte)
{
	const struct pinfold_words *wide = &builder->wide;
	struct pinfold_words *list = &builder->key;

	list->count = 0;
	pinfold_words_add(list, 0);
	for (size_t i = 0; i < wide->count; i += 2)
		if (set_has(builder, wide->at[i], byte))
			pinfold_words_add(list, wide->at[i + 1]);
	builder->work += wide->count / 4;
	return pinfold_intern_add(&builder->lists, list->at, list->count);
}

static inline struct column *list_column(struct builder *builder, uint8_t class)
{
	struct column *column = &builder->columns[class];

	if (!column->listed)
		pinfold_words_add(&builder->unusual, class);
	column->listed = true;
	return column;
}

static inline void spread_edge(struct builder *builder, uint32_t set_id, uint32_t target)
{
	const struct set *set = &builder->sets[set_id];

	if (set->wide) {
		pinfold_words_add(&builder->wide, set_id);
		pinfold_words_add(&builder->wide, target);
	}
	for (size_t i = 0; i < set->classes.count; i++) {
		struct column *column = list_column(builder, set->classes.at[i]);

		if (set->wide)
			column->narrowed = true;
		else
			pinfold_words_add(&column->targets, target);
	}
	builder->work += set->classes.count / 4;
}

static void spread_node(struct builder *builder, uint32_t id)
{
	const struct pinfold_nfa_node *node = &builder->nfa->nodes[id];
	const uint32_t *edges = builder->nfa->shapes.words.at;

	if (node->loop)
		spread_edge(builder, node->loop, id);
	for (uint32_t i = node->first; i < node->last; i += 2)
		spread_edge(builder, edges[i], edges[i + 1]);
}

static void add_row(struct builder *builder, uint32_t id)
{
	static const struct pinfold_words none;
	struct pinfold_automaton *dfa = builder->dfa;
	size_t count;
	const uint32_t *state = pinfold_intern_get(&builder->states, id, &count);
	enum position position = state[--count];
	unsigned int passed = state[--count], held = state[0];
	uint32_t wide, usual;

	pinfold_words_add(&dfa->rights,
			  rights_of(builder->nfa, state, count, passable_at(builder, position)) |
				  passed << PINFOLD_DFA_NUMBER_BITS);
	for (size_t i = 1; i < count; i++)
		spread_node(builder, state[i]);
	/* A slash changes the position, even if no edge tells it apart. */
	list_column(builder, dfa->class_of['/']);

	wide = list_wide(builder, USUAL_BYTE);
	usual = make_move(builder, held, advance(position, USUAL_BYTE), wide, &none);
	for (size_t i = 0; i < builder->unusual.count; i++) {
		uint8_t class = builder->unusual.at[i], byte = builder->sample[class];
		struct column *column = &builder->columns[class];
		uint32_t target = id;

		if (position != AFTER_SLASH || byte != '/')
			target = make_move(builder, held, advance(position, byte),
					   column->narrowed ? list_wide(builder, byte) : wide,
					   &column->targets);
		if (target != usual)
			pinfold_words_add(&dfa->edges, target << PINFOLD_CLASS_BITS | class);
		column->listed = false;
		column->narrowed = false;
		column->targets.count = 0;
	}
	pinfold_words_add(&dfa->usual, usual);
	pinfold_words_add(&dfa->ends, dfa->edges.count);
	builder->unusual.count = 0;
	builder->wide.count = 0;
}

static void release_builder(struct builder *builder)
{
	for (size_t i = 0; i < builder->nfa->sets.ends.count; i++)
		pinfold_words_release(&builder->sets[i].classes);
	for (size_t i = 0; i < ARRAY_SIZE(builder->columns); i++)
		pinfold_words_release(&builder->columns[i].targets);
	pinfold_intern_release(&builder->states);
	pinfold_intern_release(&builder->lists);
	pinfold_intern_release(&builder->moves);
	pinfold_words_release(&builder->results);
	pinfold_words_release(&builder->wide);
	pinfold_words_release(&builder->unusual);
	pinfold_words_release(&builder->key);
	pinfold_words_release(&builder->state);
	free(builder->sets);
	free(builder->seen);
}

bool pinfold_automaton_build(struct pinfold_automaton *dfa, const struct pinfold_nfa *nfa,
			     bool lean)
{
	struct builder builder __cleanup(release_builder) = { .nfa = nfa,
							      .dfa = dfa,
							      .lean = lean };

	find_classes(&builder);
	describe_sets(&builder);
	builder.seen = pinfold_alloc(nfa->count, sizeof(*builder.seen));
	make_move(&builder, 0, AT_START, list_wide(&builder, USUAL_BYTE), &nfa->roots);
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
	pinfold_words_release(&dfa->usual);
	pinfold_words_release(&dfa->ends);
	pinfold_words_release(&dfa->edges);
}
