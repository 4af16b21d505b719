// SPDX-License-Identifier: GPL-2.0-only
#include <kunit/test.h>
#include <linux/inet.h>
#include <linux/prandom.h>

#include "../dfa.h"
#include "../rights.h"

enum {
	START,
	SLASH,
	NAMED,
	BENEATH,
	DEAD,
	STATES
};
enum {
	OTHER,
	SEPARATOR,
	LETTER,
	CLASSES
};

/* Grants reading of "/a", in either case, and writing too of what lies beneath it. */
struct sample {
	struct pinfold_table header;
	struct pinfold_address addresses[2];
	u16 rights[STATES];
	u16 next[STATES][CLASSES];
};

static const struct sample sound = {
	.header = { .magic = PINFOLD_TABLE_MAGIC,
		    .version = PINFOLD_TABLE_VERSION,
		    .mode = PINFOLD_MODE_ENFORCE,
		    .states = STATES,
		    .classes = CLASSES,
		    .addresses = 2,
		    .class_of = { ['/'] = SEPARATOR, ['a'] = LETTER, ['A'] = LETTER } },
	.rights = { [NAMED] = PINFOLD_RIGHT_READ,
		    [BENEATH] = PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE },
	.next = { [START] = { DEAD, SLASH, DEAD },
		  [SLASH] = { DEAD, DEAD, NAMED },
		  [NAMED] = { DEAD, BENEATH, DEAD },
		  [BENEATH] = { BENEATH, BENEATH, BENEATH },
		  [DEAD] = { DEAD, DEAD, DEAD } },
};

/* On the heap and of the exact size, so that KASAN sees any read past the end. */
static void *copy_sample(struct kunit *test, size_t size)
{
	void *copy = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, copy);
	return memcpy(copy, &sound, min(size, sizeof(sound)));
}

struct damage {
	const char *desc;
	size_t offset, size;
	u32 value;
	const char *fault;
};

#define DAMAGE(field, value, fault)                                                        \
	{ #field " = " #value, offsetof(struct sample, field), sizeof_field(struct sample, field), \
	  value, fault }

static const struct damage damages[] = {
	DAMAGE(header.magic, 0, "not a policy table"),
	DAMAGE(header.version, 2, "unknown table version"),
	DAMAGE(header.flags, 0x80, "unknown table flags"),
	DAMAGE(header.flags, PINFOLD_TABLE_PASSES, "the table's size disagrees with its header"),
	DAMAGE(header.mode, 3, "unknown mode"),
	DAMAGE(header.states, 65536, "the table is too large"),
	DAMAGE(header.states, 0x20000005, "the table is too large"),
	DAMAGE(header.classes, 257, "the table is too large"),
	DAMAGE(header.classes, U32_MAX, "the table is too large"),
	DAMAGE(header.addresses, 1025, "the table is too large"),
	DAMAGE(header.states, 0, "the table's size disagrees with its header"),
	DAMAGE(header.classes, 0, "the table's size disagrees with its header"),
	DAMAGE(header.addresses, 3, "the table's size disagrees with its header"),
	DAMAGE(header.start, STATES, "the start state is out of range"),
	DAMAGE(header.class_of[0], CLASSES, "a byte class is out of range"),
	DAMAGE(header.class_of[255], CLASSES, "a byte class is out of range"),
	DAMAGE(addresses[1].prefix, 129, "an address rule is malformed"),
	DAMAGE(addresses[1].first_port, 1, "an address rule is malformed"),
	DAMAGE(addresses[1].flags, 4, "an address rule is malformed"),
	DAMAGE(addresses[0].reserved, 1, "an address rule is malformed"),
	DAMAGE(next[START][OTHER], STATES, "a transition is out of range"),
	DAMAGE(next[START][SEPARATOR], STATES, "a transition is out of range"),
	DAMAGE(next[START][LETTER], U16_MAX, "a transition is out of range"),
	DAMAGE(next[SLASH][OTHER], STATES, "a transition is out of range"),
	DAMAGE(next[DEAD][LETTER], STATES, "a transition is out of range"),
};

KUNIT_ARRAY_PARAM_DESC(damage, damages, desc);

static void names_each_fault(struct kunit *test)
{
	const struct damage *damage = test->param_value;
	void *table = copy_sample(test, sizeof(sound));
	void *field = table + damage->offset;
	struct pinfold_dfa dfa = {};
	const char *fault;

	if (damage->size == sizeof(u8))
		*(u8 *)field = damage->value;
	else if (damage->size == sizeof(u16))
		*(u16 *)field = damage->value;
	else
		*(u32 *)field = damage->value;
	fault = pinfold_dfa_verify(&dfa, table, sizeof(sound));
	KUNIT_ASSERT_NOT_NULL(test, fault);
	KUNIT_EXPECT_STREQ(test, fault, damage->fault);
	KUNIT_EXPECT_NULL(test, dfa.table);
}

static void accepts_only_the_exact_size(struct kunit *test)
{
	struct pinfold_dfa dfa;

	for (size_t size = 1; size < sizeof(sound) + 8; size++)
		KUNIT_EXPECT_EQ(test, !pinfold_dfa_verify(&dfa, copy_sample(test, size), size),
				size == sizeof(sound));
}

static void what_passes_stays_in_range(struct kunit *test)
{
	u8 *table = copy_sample(test, sizeof(sound));
	unsigned int passed = 0;
	struct rnd_state random;
	struct pinfold_dfa dfa;

	prandom_seed_state(&random, 1);
	for (int round = 0; round < 1000; round++) {
		u32 draw = prandom_u32_state(&random);

		memcpy(table, &sound, sizeof(sound));
		table[(draw >> 8) % sizeof(sound)] = draw % 8;
		if (pinfold_dfa_verify(&dfa, table, sizeof(sound)))
			continue;
		passed++;
		for (u32 state = 0; state < STATES; state++)
			KUNIT_ASSERT_LT(test, pinfold_dfa_step(&dfa, state, draw >> 24), STATES);
	}
	KUNIT_EXPECT_GT(test, passed, 100);
	KUNIT_EXPECT_LT(test, passed, 900);
}

static struct kunit_case verifier_cases[] = {
	KUNIT_CASE_PARAM(names_each_fault, damage_gen_params),
	KUNIT_CASE(accepts_only_the_exact_size),
	KUNIT_CASE(what_passes_stays_in_range),
	{},
};

static struct kunit_suite verifier_suite = {
	.name = "pinfold_verifier",
	.test_cases = verifier_cases,
};

static void walks_names(struct kunit *test)
{
	static const struct {
		const char *name;
		u32 state;
	} names[] = {
		{ "", START },	 { "/", SLASH },     { "/a", NAMED },
		{ "/A", NAMED }, { "/a/", BENEATH }, { "/a/\xff\x80", BENEATH },
		{ "/aa", DEAD }, { "a", DEAD },	     { "/\xe1", DEAD },
	};
	struct pinfold_dfa dfa;

	KUNIT_ASSERT_NULL(test, pinfold_dfa_verify(&dfa, &sound, sizeof(sound)));
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		u32 state = START;

		for (const char *byte = names[i].name; *byte; byte++)
			state = pinfold_dfa_step(&dfa, state, *byte);
		KUNIT_EXPECT_EQ(test, state, names[i].state);
		KUNIT_EXPECT_EQ(test, pinfold_dfa_walk(&dfa, START, names[i].name), state);
	}
	KUNIT_EXPECT_EQ(test, pinfold_dfa_walk(&dfa, SLASH, "a/b"), BENEATH);
}

static void passes_rights_on(struct kunit *test)
{
	size_t size = sizeof(sound) + STATES * sizeof(u16);
	struct sample *table = copy_sample(test, size);
	u16 *passed = (void *)(table + 1);
	struct pinfold_dfa dfa;
	u32 folder;

	table->header.flags = PINFOLD_TABLE_PASSES;
	table->rights[DEAD] = PINFOLD_RIGHT_DENY;
	passed[NAMED] = PINFOLD_RIGHT_WATCH;
	KUNIT_ASSERT_NULL(test, pinfold_dfa_verify(&dfa, table, size));
	folder = pinfold_dfa_step(&dfa, pinfold_dfa_walk(&dfa, START, "/a"), '/');
	KUNIT_EXPECT_EQ(test, pinfold_dfa_rights(&dfa, pinfold_dfa_walk(&dfa, folder, "b")),
			PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE | PINFOLD_RIGHT_WATCH);
	KUNIT_EXPECT_EQ(test, pinfold_dfa_rights(&dfa, pinfold_dfa_walk(&dfa, START, "/aa")),
			PINFOLD_RIGHT_DENY);
	KUNIT_EXPECT_EQ(test, pinfold_dfa_rights(&dfa, pinfold_dfa_walk(&dfa, START, "/")), 0);
}

static void open_network(struct pinfold_address *rule, const char *network, u8 prefix, u8 flags)
{
	*rule = (struct pinfold_address){
		.first_port = 80, .last_port = 81, .prefix = prefix, .flags = flags
	};
	in6_pton(network, -1, rule->address, -1, NULL);
}

static int find(struct kunit *test, const struct sample *table, const char *peer, u16 port,
		bool tcp)
{
	struct pinfold_dfa dfa;
	u8 address[16];

	KUNIT_ASSERT_NULL(test, pinfold_dfa_verify(&dfa, table, sizeof(*table)));
	KUNIT_ASSERT_TRUE(test, in6_pton(peer, -1, address, -1, NULL));
	return pinfold_dfa_find_address(&dfa, address, port, tcp);
}

static void matches_prefixes_and_ports(struct kunit *test)
{
	struct sample *table = copy_sample(test, sizeof(sound));

	open_network(&table->addresses[0], "::ffff:192.0.2.64", 96 + 27, 0);
	open_network(&table->addresses[1], "2001:db8::1", 128, 0);
	KUNIT_EXPECT_EQ(test, find(test, table, "::ffff:192.0.2.64", 80, true), 0);
	KUNIT_EXPECT_EQ(test, find(test, table, "::ffff:192.0.2.95", 81, false), 0);
	KUNIT_EXPECT_EQ(test, find(test, table, "::ffff:192.0.2.96", 80, true), -1);
	KUNIT_EXPECT_EQ(test, find(test, table, "::ffff:192.0.2.63", 80, true), -1);
	KUNIT_EXPECT_EQ(test, find(test, table, "::ffff:192.0.2.64", 79, true), -1);
	KUNIT_EXPECT_EQ(test, find(test, table, "::ffff:192.0.2.64", 82, true), -1);
	KUNIT_EXPECT_EQ(test, find(test, table, "2001:db8::1", 80, true), 0);
	KUNIT_EXPECT_EQ(test, find(test, table, "2001:db8::", 80, true), -1);
}

static void all_of_ipv6_leaves_out_ipv4(struct kunit *test)
{
	struct sample *table = copy_sample(test, sizeof(sound));

	open_network(&table->addresses[0], "::", 0, 0);
	KUNIT_EXPECT_EQ(test, find(test, table, "2001:db8::1", 80, true), 0);
	KUNIT_EXPECT_EQ(test, find(test, table, "::ffff:192.0.2.1", 80, true), -1);
}

static void joins_the_flags_of_rules(struct kunit *test)
{
	struct sample *table = copy_sample(test, sizeof(sound));

	open_network(&table->addresses[0], "2001:db8::", 32, PINFOLD_ADDRESS_PROXY);
	open_network(&table->addresses[1], "2001:db8::1", 128, PINFOLD_ADDRESS_LASTING);
	KUNIT_EXPECT_EQ(test, find(test, table, "2001:db8::1", 80, true), PINFOLD_ADDRESS_ALL);
	KUNIT_EXPECT_EQ(test, find(test, table, "2001:db8::1", 80, false), PINFOLD_ADDRESS_LASTING);
	KUNIT_EXPECT_EQ(test, find(test, table, "2001:db8::2", 80, false), -1);
}

static void restrictions_beat_grants(struct kunit *test)
{
	static const struct {
		u32 right;
		enum pinfold_cause reading, writing;
	} order[] = {
		{ PINFOLD_RIGHT_READ, PINFOLD_CAUSE_NONE, PINFOLD_CAUSE_CLOSED },
		{ PINFOLD_RIGHT_WRITE, PINFOLD_CAUSE_NONE, PINFOLD_CAUSE_NONE },
		{ PINFOLD_RIGHT_GUARD, PINFOLD_CAUSE_NONE, PINFOLD_CAUSE_GUARD },
		{ PINFOLD_RIGHT_PROTECT, PINFOLD_CAUSE_NONE, PINFOLD_CAUSE_PROTECT },
		{ PINFOLD_RIGHT_DENY, PINFOLD_CAUSE_DENY, PINFOLD_CAUSE_DENY },
		{ PINFOLD_RIGHT_FIXED, PINFOLD_CAUSE_DENY, PINFOLD_CAUSE_FIXED },
		{ PINFOLD_RIGHT_HIDDEN, PINFOLD_CAUSE_HIDDEN, PINFOLD_CAUSE_HIDDEN },
	};
	u32 rights = 0;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		rights |= order[i].right;
		KUNIT_EXPECT_EQ(test, pinfold_rights_judge(rights, PINFOLD_RIGHT_READ),
				order[i].reading);
		KUNIT_EXPECT_EQ(test, pinfold_rights_judge(rights, PINFOLD_RIGHT_WRITE),
				order[i].writing);
	}
	KUNIT_EXPECT_EQ(test, pinfold_rights_judge(PINFOLD_RIGHT_GUARD, PINFOLD_RIGHT_WRITE),
			PINFOLD_CAUSE_PROTECT);
	KUNIT_EXPECT_EQ(test, pinfold_rights_judge(PINFOLD_RIGHT_MAP, PINFOLD_RIGHT_EXEC),
			PINFOLD_CAUSE_UNLISTED);
}

static struct kunit_case matcher_cases[] = {
	KUNIT_CASE(walks_names),
	KUNIT_CASE(passes_rights_on),
	KUNIT_CASE(matches_prefixes_and_ports),
	KUNIT_CASE(all_of_ipv6_leaves_out_ipv4),
	KUNIT_CASE(joins_the_flags_of_rules),
	KUNIT_CASE(restrictions_beat_grants),
	{},
};

static struct kunit_suite matcher_suite = {
	.name = "pinfold_matcher",
	.test_cases = matcher_cases,
};

kunit_test_suites(&verifier_suite, &matcher_suite);
