// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "compiler/automaton.h"
#include "rules/token.h"
#include "util/alloc.h"
#include "util/path.h"
#include "util/text.h"

#define NODES_MAX 1000000
#define SETS_MAX 1024

/* A character's token is its UTF-8 bytes. The fourth is never 0xfe or 0xff, so these are free. */
enum {
	TOKEN_FOLDED = 0xfe000000, /* plus a byte */
	TOKEN_STAR = 0xff000000,
	TOKEN_NAME,
	TOKEN_DEEP,
	TOKEN_BENEATH,
	TOKEN_CONTENTS,
	TOKEN_SET, /* plus the set's number */
};

/* Where a pattern is being added. */
struct cursor {
	struct pinfold_trie *trie;
	uint32_t node;
	unsigned int flags;
	bool fold; /* in this component */
};

static void set_add(uint32_t *set, uint8_t byte)
{
	set[byte / 32] |= 1U << byte % 32;
}

static void add_loop_sets(struct pinfold_trie *trie)
{
	uint32_t sets[PINFOLD_SET_LOOPS][PINFOLD_SET_WORDS] = {};

	for (unsigned int byte = 0; byte < 256; byte++) {
		set_add(sets[PINFOLD_SET_ALL], byte);
		if (byte != '/')
			set_add(sets[PINFOLD_SET_NAME], byte);
		if (pinfold_byte_continues(byte))
			set_add(sets[PINFOLD_SET_CONTINUATION], byte);
	}
	for (size_t i = 0; i < PINFOLD_SET_LOOPS; i++)
		pinfold_intern_add(&trie->sets, sets[i], PINFOLD_SET_WORDS);
}

static uint32_t byte_set(struct pinfold_trie *trie, uint8_t byte, bool fold)
{
	uint32_t *known = &trie->byte_sets[fold][byte];

	if (!*known) {
		uint32_t set[PINFOLD_SET_WORDS] = {};

		set_add(set, byte);
		if (fold)
			set_add(set, pinfold_byte_other_case(byte));
		*known = pinfold_intern_add(&trie->sets, set, PINFOLD_SET_WORDS);
	}
	return *known;
}

static uint32_t add_node(struct pinfold_trie *trie, enum pinfold_set loop)
{
	pinfold_append(trie->nodes, trie->node_count)->loop = loop;
	return trie->node_count - 1;
}

static void add_edge(struct pinfold_trie *trie, uint32_t from, uint32_t set, uint32_t to)
{
	struct pinfold_trie_edge *edge = pinfold_append(trie->edges, trie->edge_count);

	*edge = (struct pinfold_trie_edge){ .next = trie->nodes[from].edges, .set = set, .to = to };
	trie->nodes[from].edges = trie->edge_count - 1;
	trie->nodes[to].floating |= trie->nodes[from].floating;
}

/* Moves past @token, if an earlier pattern has added it at this node. */
static inline bool follow(struct cursor *at, uint32_t token)
{
	const struct pinfold_trie_edge *edges = at->trie->edges;

	for (uint32_t i = at->trie->nodes[at->node].edges; i; i = edges[i].next) {
		if (edges[i].token == token) {
			at->node = edges[i].end;
			return true;
		}
	}
	return false;
}

/* Notes that the newest edge from here begins @token, and moves to its @end. */
static void remember(struct cursor *at, uint32_t token, uint32_t end)
{
	struct pinfold_trie_edge *edge = &at->trie->edges[at->trie->nodes[at->node].edges];

	edge->token = token;
	edge->end = end;
	at->node = end;
}

static void step(struct cursor *at, uint32_t token, uint32_t set, enum pinfold_set loop)
{
	uint32_t end;

	if (follow(at, token))
		return;
	end = add_node(at->trie, loop);
	add_edge(at->trie, at->node, set, end);
	remember(at, token, end);
}

static inline void step_byte(struct cursor *at, uint8_t byte)
{
	bool fold = at->fold && pinfold_byte_other_case(byte) != byte;
	uint32_t token = fold ? TOKEN_FOLDED + byte : byte;

	if (!follow(at, token))
		step(at, token, byte_set(at->trie, byte, fold), PINFOLD_SET_EMPTY);
}

static void step_character(struct cursor *at, const struct pinfold_token *character)
{
	char spellings[PINFOLD_SPELLINGS_MAX][MB_LEN_MAX + 1];
	uint32_t token = 0, end;

	if (!at->fold) {
		for (size_t i = 0; i < character->length; i++)
			step_byte(at, character->text[i]);
		return;
	}
	for (size_t i = 0; i < character->length; i++)
		token |= (uint32_t)(uint8_t)character->text[i] << 8 * i;
	if (follow(at, token))
		return;
	end = add_node(at->trie, PINFOLD_SET_EMPTY);
	for (size_t i = pinfold_token_spell(character, true, spellings); i--;) {
		uint32_t from = at->node;

		for (const char *byte = spellings[i]; *byte; byte++) {
			uint32_t to = byte[1] ? add_node(at->trie, PINFOLD_SET_EMPTY) : end;

			add_edge(at->trie, from, byte_set(at->trie, *byte, false), to);
			from = to;
		}
	}
	remember(at, token, end);
}

static void step_set(struct cursor *at, const struct pinfold_token *token)
{
	uint32_t set[PINFOLD_SET_WORDS] = {}, id;

	/* Adding NUL, which no path contains, keeps this set distinct from the empty one. */
	set_add(set, 0);
	for (unsigned int byte = 1; byte < 256; byte++)
		if (pinfold_token_admits(token, byte, at->fold))
			set_add(set, byte);
	id = pinfold_intern_add(&at->trie->sets, set, PINFOLD_SET_WORDS);
	step(at, TOKEN_SET + id, id, PINFOLD_SET_CONTINUATION);
}

/* Any number of folders, each with its slash. */
static void step_deep(struct cursor *at)
{
	uint32_t within, end;

	if (follow(at, TOKEN_DEEP))
		return;
	within = add_node(at->trie, PINFOLD_SET_ALL);
	end = add_node(at->trie, PINFOLD_SET_EMPTY);
	at->trie->nodes[within].floating = true;
	add_edge(at->trie, within, byte_set(at->trie, '/', false), end);
	add_edge(at->trie, at->node, PINFOLD_SET_EMPTY, within);
	add_edge(at->trie, at->node, PINFOLD_SET_EMPTY, end);
	remember(at, TOKEN_DEEP, end);
}

static void step_component(struct cursor *at, const char **pattern)
{
	struct pinfold_token token;

	at->fold = pinfold_glob_folds(*pattern, at->flags);
	for (bool first = true; pinfold_token_next(pattern, &token); first = false) {
		if (token.kind == PINFOLD_TOKEN_CHARACTER && token.length == 1)
			step_byte(at, *token.text);
		else if (token.kind == PINFOLD_TOKEN_CHARACTER)
			step_character(at, &token);
		else if (token.kind != PINFOLD_TOKEN_STAR)
			step_set(at, &token);
		else if (first && (!**pattern || **pattern == '/'))
			step(at, TOKEN_NAME, PINFOLD_SET_NAME, PINFOLD_SET_NAME);
		else
			step(at, TOKEN_STAR, PINFOLD_SET_EMPTY, PINFOLD_SET_NAME);
	}
}

static void mark(const struct cursor *at, unsigned int marks)
{
	at->trie->nodes[at->node].marks |= marks;
}

static void mark_beneath(struct cursor at, unsigned int marks)
{
	step(&at, TOKEN_BENEATH, byte_set(at.trie, '/', false), PINFOLD_SET_ALL);
	mark(&at, marks);
}

static void mark_any_name(struct cursor at, unsigned int marks)
{
	step(&at, TOKEN_NAME, PINFOLD_SET_NAME, PINFOLD_SET_NAME);
	mark(&at, marks);
}

static void add_pattern(struct cursor at, const char *pattern, unsigned int marks,
			unsigned int flags)
{
	bool files_only = flags & PINFOLD_GLOB_FILES, leads = !(flags & PINFOLD_GLOB_NO_LEADS);
	unsigned int listing = *pattern == '/' ? marks & PINFOLD_RIGHT_READ : 0;
	unsigned int lead = *pattern == '/' && leads ? pinfold_rights_of_lead(marks) : 0;
	bool literal = true, folder = pinfold_text_ends(pattern, "/");

	if (!strcmp(pattern, PINFOLD_GLOB_EVERYTHING)) {
		if (!files_only) {
			mark_beneath(at, marks);
			return;
		}
		pattern = PINFOLD_GLOB_ANYWHERE "*";
		lead = 0;
	}
	step_component(&at, &pattern);
	while (*pattern++) {
		step_byte(&at, '/');
		mark(&at, listing);
		while (pinfold_text_starts(pattern, "**/")) {
			step_deep(&at);
			if (lead && !literal)
				mark_any_name(at, lead);
			pattern += strlen("**/");
			literal = false;
			listing = 0;
		}
		/*
		 * For a final "*", marking from the name's first byte saves states. That is
		 * wrong for a skip, which applies only after the name.
		 */
		if (!files_only && marks != PINFOLD_MARK_SKIP && !strcmp(pattern, "*")) {
			step(&at, TOKEN_CONTENTS, PINFOLD_SET_NAME, PINFOLD_SET_ALL);
			mark(&at, marks);
			return;
		}
		literal = literal && pinfold_component_is_literal(pattern);
		step_component(&at, &pattern);
		if (*pattern)
			mark(&at, lead);
	}
	if (!folder || !files_only)
		mark(&at, marks);
	if (!folder && !files_only)
		mark_beneath(at, marks);
}

/* @prefix is the byte that begins the match that the patterns belong to, or 0 for the first. */
static bool add_patterns(struct pinfold_trie *trie, uint32_t node, char prefix,
			 const struct pinfold_strv *patterns, unsigned int marks,
			 unsigned int flags)
{
	struct cursor root = { .trie = trie, .node = node, .flags = flags };

	if (prefix)
		step_byte(&root, prefix);
	for (size_t i = 0; i < patterns->count; i++) {
		add_pattern(root, patterns->items[i], marks, flags);
		if (trie->node_count > NODES_MAX || trie->sets.ends.count > SETS_MAX)
			return false;
	}
	return true;
}

static void spell_patterns(struct pinfold_words *key, const struct pinfold_strv *patterns)
{
	pinfold_words_add(key, patterns->count);
	pinfold_strv_for_each(pattern, patterns) {
		size_t length = strlen(pattern), words = length / sizeof(*key->at) + 1;

		pinfold_words_reserve(key, words);
		key->at[key->count + words - 1] = 0;
		memcpy(key->at + key->count, pattern, length);
		key->count += words;
	}
}

static void spell_scope(struct pinfold_words *key, const struct pinfold_rule *rule, char prefix)
{
	pinfold_words_add(key, rule->except.count ? pinfold_rule_except_flags(rule) : 0);
	pinfold_words_add(key, prefix);
	spell_patterns(key, &rule->except);
	spell_patterns(key, &rule->skip);
}

static size_t find_scope(struct pinfold_intern *scopes, const struct pinfold_rule *rule,
			 char prefix)
{
	struct pinfold_words key __words = {};

	spell_scope(&key, rule, prefix);
	return pinfold_intern_add(scopes, key.at, key.count);
}

static bool add_scope(struct pinfold_trie *trie, const struct pinfold_rule *rule, char prefix)
{
	struct pinfold_trie_scope *scope = pinfold_append(trie->scopes, trie->scope_count);

	for (size_t i = 0; i < ARRAY_SIZE(scope->roots); i++)
		scope->roots[i] = add_node(trie, PINFOLD_SET_EMPTY);
	return add_patterns(trie, scope->roots[PINFOLD_ROOT_EXCEPT], prefix, &rule->except,
			    PINFOLD_MARK_EXCEPT, pinfold_rule_except_flags(rule)) &&
	       add_patterns(trie, scope->roots[PINFOLD_ROOT_SKIP], prefix, &rule->skip,
			    PINFOLD_MARK_SKIP, PINFOLD_GLOB_FOLD);
}

/* Takes a rule, or a part of one, that gives @rights in the match that begins with @prefix. */
typedef bool take_fn(void *data, const struct pinfold_rule *rule, unsigned int rights, char prefix);

struct builder {
	struct pinfold_trie *trie;
	struct pinfold_intern scopes;
};

/* Adds to @key all that add_rule() looks at. */
static bool spell_rule(void *key, const struct pinfold_rule *rule, unsigned int rights, char prefix)
{
	spell_scope(key, rule, prefix);
	pinfold_words_add(key, pinfold_rule_restricts(rule));
	pinfold_words_add(key, rights);
	pinfold_words_add(key, pinfold_rule_flags(rule));
	spell_patterns(key, &rule->paths);
	return true;
}

static bool add_rule(void *data, const struct pinfold_rule *rule, unsigned int rights, char prefix)
{
	struct builder *builder = data;
	struct pinfold_trie *trie = builder->trie;
	enum pinfold_root root = pinfold_rule_restricts(rule) ? PINFOLD_ROOT_RESTRICTIONS :
								PINFOLD_ROOT_GRANTS;
	size_t scope = find_scope(&builder->scopes, rule, prefix);

	if (scope == trie->scope_count && !add_scope(trie, rule, prefix))
		return false;
	return add_patterns(trie, trie->scopes[scope].roots[root], prefix, &rule->paths, rights,
			    pinfold_rule_flags(rule));
}

static bool may_overlap(const char *pattern, const struct pinfold_strv *folders)
{
	const char *rest;
	char *start __free = pinfold_glob_split(pattern, &rest);

	pinfold_strv_for_each(folder, folders)
		if (pinfold_path_within(start, folder) || pinfold_path_within(folder, start))
			return true;
	return false;
}

/* Grants outside public folders are left out, so the kernel can stop early. */
static bool take_second_match(const struct pinfold_rulebook *book, take_fn *take, void *data)
{
	struct pinfold_strv folders __strv = {};
	const char *rest;

	for (size_t i = 0; i < book->count; i++)
		if (book->rules[i]->public)
			pinfold_strv_for_each(pattern, &book->rules[i]->paths)
				pinfold_strv_take(&folders, pinfold_glob_split(pattern, &rest));

	for (size_t i = 0; i < book->count; i++) {
		struct pinfold_rule part = *book->rules[i];
		unsigned int rights = pinfold_rule_second_rights(&part);
		struct pinfold_strv paths __strv = {};

		if (!rights)
			continue;
		pinfold_strv_for_each(pattern, &part.paths)
			if (may_overlap(pattern, &folders))
				pinfold_strv_add(&paths, pattern);
		part.paths = paths;
		if (paths.count && !take(data, &part, rights, *PINFOLD_SECOND_PREFIX))
			return false;
	}
	return true;
}

static bool take_rules(const struct pinfold_rulebook *book, take_fn *take, void *data)
{
	for (size_t i = 0; i < book->count; i++) {
		const struct pinfold_rule *rule = book->rules[i];
		unsigned int rights = pinfold_rule_rights(rule);
		unsigned int keep_rights = pinfold_rule_keep_rights(rule);
		struct pinfold_rule folded;

		if (rights && !take(data, rule, rights, 0))
			return false;
		if (keep_rights && !take(data, rule, keep_rights, *PINFOLD_KEEP_PREFIX))
			return false;
		if (pinfold_rule_fold(rule, &folded) &&
		    !take(data, &folded, PINFOLD_RIGHT_CASELESS, 0))
			return false;
	}
	return take_second_match(book, take, data);
}

void pinfold_trie_spell(const struct pinfold_rulebook *book, struct pinfold_words *key)
{
	take_rules(book, spell_rule, key);
}

bool pinfold_trie_build(struct pinfold_trie *trie, const struct pinfold_rulebook *book)
{
	struct builder builder = { .trie = trie };
	bool fits;

	add_loop_sets(trie);
	pinfold_append(trie->edges, trie->edge_count)->next = 0;
	fits = take_rules(book, add_rule, &builder);
	pinfold_intern_release(&builder.scopes);
	return fits;
}

void pinfold_trie_release(struct pinfold_trie *trie)
{
	free(trie->nodes);
	free(trie->edges);
	free(trie->scopes);
	pinfold_intern_release(&trie->sets);
}
