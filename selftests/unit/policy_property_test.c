// SPDX-License-Identifier: GPL-2.0-only
/* The compiled table against the naive matcher, on random rules. PINFOLD_SEED picks others. */
#include "policy_fixture.h"

#include <fnmatch.h>
#include <string.h>

#include "../../kmod/rights.h"
#include "compiler/intern.h"
#include "util/alloc.h"
#include "util/buffer.h"

#define ROUNDS 600
#define PATHS 400

static const char *const pieces[] = { "a",	"a", "b", "b",	  "A",	  ".x",
				      "\u00e9", "*", "?", "[ab]", "[!a]", "\\*" };
static const char *const letters[] = { "a",  "a",      "a",	 "b", "b",   "A",
				       ".x", "\u00e9", "\u00c9", "*", "\xff" };

static void add_name(struct pinfold_buffer *out, const char *const *alphabet, size_t size)
{
	const char *last = "";

	for (long i = random() % 3 ? 1 : 2 + random() % 2; i--;) {
		const char *next = alphabet[random() % size];

		if (strcmp(next, "*") || strcmp(last, "*"))
			pinfold_buffer_puts(out, next);
		last = next;
	}
}

static void add_patterns(struct pinfold_strv *patterns, long count)
{
	while (count--) {
		struct pinfold_buffer text __buffer = {};

		for (long i = random() % 40 ? 1 + random() % 3 : 0; i--;) {
			pinfold_buffer_puts(&text, random() % 5 ? "/" : "/**/");
			add_name(&text, pieces, ARRAY_SIZE(pieces));
		}
		if (text.length && !(random() % 20))
			pinfold_strv_take(patterns,
					  pinfold_format("@a%s", pinfold_buffer_text(&text)));
		else if (!(random() % 20))
			pinfold_strv_take(patterns,
					  pinfold_format("%s/", pinfold_buffer_text(&text)));
		else
			pinfold_strv_take(patterns,
					  pinfold_glob_join("/", pinfold_buffer_text(&text)));
	}
}

static void add_rules(struct pinfold_rulebook *book)
{
	for (long i = 1 + random() % 6; i--;) {
		enum pinfold_rule_kind kind = random() % 4 ? random() % PINFOLD_RULE_KINDS :
							     PINFOLD_RULE_WRITE;
		struct pinfold_rule *rule = pinfold_rulebook_add(book, kind, "test:\xff", NULL);

		rule->public = kind == PINFOLD_RULE_WRITE && !(random() % 3);
		rule->files_only = !(random() % 5);
		rule->exact_case = pinfold_rule_restricts(rule) && !(random() % 5);
		rule->movable = kind == PINFOLD_RULE_PROTECT && !(random() % 3);
		add_patterns(&rule->paths, 1 + random() % 2);
		add_patterns(&rule->except, !(random() % 3));
		add_patterns(&rule->skip, !(random() % 3));
	}
}

static char *random_path(void)
{
	struct pinfold_buffer path = {};

	pinfold_buffer_puts(&path, random() % 20 ? "" : "@a");
	for (long i = random() % 6; i--;) {
		pinfold_buffer_puts(&path, "/");
		add_name(&path, letters, ARRAY_SIZE(letters));
	}
	pinfold_buffer_puts(&path, path.length && random() % 3 ? "" : "/");
	return pinfold_buffer_take(&path);
}

/* Moore's algorithm, which shares nothing with the compiler's. */
static size_t count_distinct_states(const struct pinfold_dfa *dfa)
{
	size_t states = dfa->table->states, classes = dfa->table->classes, count = 0, before;
	uint32_t *group __free = pinfold_alloc(2 * states, sizeof(*group));

	do {
		struct pinfold_intern groups __intern = {};

		for (size_t state = 0; state < states; state++) {
			uint32_t key[257] = { dfa->rights[state] };

			if (dfa->passed)
				key[0] |= dfa->passed[state] << PINFOLD_DFA_NUMBER_BITS;
			for (size_t class = 0; class < classes; class ++)
				key[class + 1] = group[dfa->next[state * classes + class]];
			group[states + state] = pinfold_intern_add(&groups, key, classes + 1);
		}
		memcpy(group, group + states, states * sizeof(*group));
		before = count;
		count = groups.ends.count;
	} while (count != before);
	return count;
}

/* All that the kernel can make of some rights, when it enforces them. */
static unsigned int verdicts(unsigned int rights)
{
	unsigned int allowed = 0;

	for (unsigned int want = PINFOLD_RIGHT_READ; want <= PINFOLD_RIGHT_CONNECT; want <<= 1)
		if (!pinfold_rights_judge(rights, want))
			allowed |= want;
	if (rights & PINFOLD_RIGHT_WRITE)
		allowed |= rights &
			   (PINFOLD_RIGHT_LEAD | PINFOLD_RIGHT_GUARD | PINFOLD_RIGHT_PINNED |
			    PINFOLD_RIGHT_PLAIN | PINFOLD_RIGHT_CASELESS);
	if (rights & PINFOLD_RIGHT_READ)
		allowed |= rights & PINFOLD_RIGHT_WATCH;
	return allowed;
}

static unsigned int compare_second(const struct pinfold_dfa *dfa,
				   const struct pinfold_rulebook *naive, const char *path)
{
	char *text __free = pinfold_format(PINFOLD_SECOND_PREFIX "%s", path);
	unsigned int got = pinfold_dfa_rights(dfa, pinfold_dfa_walk(dfa, dfa->table->start, text));
	unsigned int expected = pinfold_rulebook_second_rights(naive, path);

	if ((got | expected) & PINFOLD_RIGHT_PUBLIC && got != expected)
		fail_msg("%s: %#x in the table, %#x by %s", text, got, expected,
			 json_dumps(pinfold_rulebook_to_json(naive), 0));
	return got;
}

static void compare(const struct pinfold_rulebook *book, const struct pinfold_rulebook *naive,
		    enum pinfold_mode mode, unsigned int *seen)
{
	const struct pinfold_policy policy = { .mode = mode };
	struct pinfold_error err;
	struct pinfold_dfa dfa;
	size_t size;
	struct pinfold_table *table __free = pinfold_table_compile(&policy, book, NULL, &size,
								   &err);

	assert_non_null(table);
	assert_null(pinfold_dfa_verify(&dfa, table, size));
	assert_int_equal(count_distinct_states(&dfa), table->states);
	for (int i = 0; i < PATHS; i++) {
		char *path __free = random_path();
		unsigned int got = pinfold_dfa_rights(&dfa,
						      pinfold_dfa_walk(&dfa, table->start, path));
		unsigned int expected = pinfold_rulebook_rights(naive, path);

		*seen |= got | compare_second(&dfa, naive, path);
		if (mode == PINFOLD_MODE_ENFORCE ? verdicts(got) == verdicts(expected) :
						   got == expected)
			continue;
		fail_msg("mode %d, %s: %#x in the table, %#x by %s", mode, path, got, expected,
			 json_dumps(pinfold_rulebook_to_json(book), 0));
	}
}

static void the_table_agrees_with_the_naive_matcher(void **state __maybe_unused)
{
	unsigned int seen = 0;

	for (int round = 0; round < ROUNDS; round++) {
		struct pinfold_rulebook book __cleanup(pinfold_rulebook_release) = {};
		struct pinfold_rulebook received __cleanup(pinfold_rulebook_release) = {};
		struct pinfold_error err;
		json_t *json;

		add_rules(&book);
		/* The naive side has the rulebook as the daemon gets it. */
		json = pinfold_rulebook_to_json(&book);
		assert_int_equal(pinfold_rulebook_from_json(&received, json, &err), 0);
		json_decref(json);
		assert_string_equal(received.rules[0]->name, book.rules[0]->name);
		compare(&book, &received, PINFOLD_MODE_ESSENTIAL, &seen);
		compare(&book, &received, PINFOLD_MODE_ENFORCE, &seen);
	}
	assert_int_equal(seen, PINFOLD_RIGHT_ALL);
}

static void the_naive_matcher_agrees_with_fnmatch(void **state __maybe_unused)
{
	static const char *const ascii_pieces[] = { "a",    "b",    "B",     "*",  "?",
						    "[ab]", "[!a]", "[a-b]", "\\*" };
	static const char *const ascii_letters[] = { "a", "b", "A", "B", "*" };
	int matches = 0;

	for (int round = 0; round < ROUNDS * PATHS; round++) {
		struct pinfold_buffer pattern __buffer = {};
		struct pinfold_buffer path __buffer = {};
		bool fold = random() % 2, expected;

		pinfold_buffer_puts(&pattern, "/");
		pinfold_buffer_puts(&path, "/");
		add_name(&pattern, ascii_pieces, ARRAY_SIZE(ascii_pieces));
		add_name(&path, ascii_letters, ARRAY_SIZE(ascii_letters));
		expected = !fnmatch(pinfold_buffer_text(&pattern), pinfold_buffer_text(&path),
				    fold ? FNM_CASEFOLD : 0);
		if ((pinfold_glob_match(pattern.data, path.data, fold ? PINFOLD_GLOB_FOLD : 0) >=
		     0) != expected)
			fail_msg("%s and %s, folding %d", pattern.data, path.data, fold);
		matches += expected;
	}
	assert_in_range(matches, ROUNDS, ROUNDS * (PATHS - 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_table_agrees_with_the_naive_matcher),
		cmocka_unit_test(the_naive_matcher_agrees_with_fnmatch),
	};

	srandom(strtoul(getenv("PINFOLD_SEED") ?: "1", NULL, 0));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
