// SPDX-License-Identifier: GPL-2.0-only
#ifdef __KERNEL__
#include <linux/string.h>
#else
#include <string.h>
#endif

#include "dfa.h"

#define MAPPED_PREFIX 96

_Static_assert(PINFOLD_RIGHT_ALL == (__u16)-1, "or a state's rights need checking");
_Static_assert(sizeof(struct pinfold_table) == 288, "the layout is ABI");
_Static_assert(sizeof(struct pinfold_address) == 24, "the layout is ABI");
_Static_assert(sizeof(struct pinfold_record) == 80, "the layout is ABI");

static const char *verify_header(const struct pinfold_table *table, size_t size)
{
	size_t words_per_state;

	if (size < sizeof(*table) || table->magic != PINFOLD_TABLE_MAGIC)
		return "not a policy table";
	if (table->version != PINFOLD_TABLE_VERSION)
		return "unknown table version";
	if (table->flags & ~PINFOLD_TABLE_ALL)
		return "unknown table flags";
	if (table->mode > PINFOLD_MODE_ENFORCE)
		return "unknown mode";
	if (table->states > PINFOLD_STATES_MAX || table->classes > 256 ||
	    table->addresses > PINFOLD_ADDRESSES_MAX || size > PINFOLD_TABLE_MAX)
		return "the table is too large";
	words_per_state = table->classes + (table->flags & PINFOLD_TABLE_PASSES ? 2 : 1);
	if (size != sizeof(*table) + table->addresses * sizeof(struct pinfold_address) +
			    table->states * words_per_state * sizeof(__u16))
		return "the table's size disagrees with its header";
	if (table->start >= table->states)
		return "the start state is out of range";
	for (size_t i = 0; i < sizeof(table->class_of); i++)
		if (table->class_of[i] >= table->classes)
			return "a byte class is out of range";
	return NULL;
}

void pinfold_dfa_view(struct pinfold_dfa *dfa, const struct pinfold_table *table)
{
	dfa->table = table;
	dfa->addresses = (const void *)(table + 1);
	dfa->rights = (const void *)(dfa->addresses + table->addresses);
	dfa->next = dfa->rights + table->states;
	dfa->passed = table->flags & PINFOLD_TABLE_PASSES ?
			      dfa->next + (size_t)table->states * table->classes :
			      NULL;
}

/* Four at a time, since a table has half a million. Adding @bias carries out of one that is too large. */
static bool are_all_below(const __u16 *words, size_t count, __u32 limit)
{
	const __u64 lanes = 0x0000ffff0000ffff, bias = (0x10000 - limit) * 0x100000001ULL;
	__u64 sums = 0, four;

	for (; count >= 4; count -= 4, words += 4) {
		memcpy(&four, words, sizeof(four));
		sums |= ((four & lanes) + bias) | ((four >> 16 & lanes) + bias);
	}
	while (count--)
		sums |= *words++ + bias;
	return !(sums & ~lanes);
}

const char *pinfold_dfa_verify(struct pinfold_dfa *dfa, const void *data, size_t size)
{
	const char *fault = verify_header(data, size);
	const struct pinfold_table *table = data;
	struct pinfold_dfa view;

	if (fault)
		return fault;
	pinfold_dfa_view(&view, table);

	for (size_t i = 0; i < table->addresses; i++) {
		const struct pinfold_address *rule = &view.addresses[i];

		if (rule->prefix > 128 || rule->first_port > rule->last_port ||
		    rule->flags & ~PINFOLD_ADDRESS_ALL || rule->reserved)
			return "an address rule is malformed";
	}
	if (!are_all_below(view.next, (size_t)table->states * table->classes, table->states))
		return "a transition is out of range";
	*dfa = view;
	return NULL;
}

__u32 pinfold_dfa_walk_passing(const struct pinfold_dfa *dfa, __u32 state, const char *text)
{
	const __u16 *next = dfa->next, *passed = dfa->passed;
	const __u8 *class_of = dfa->table->class_of;
	const size_t classes = dfa->table->classes;
	size_t now = state & PINFOLD_DFA_NUMBER_MASK, byte;
	__u32 rights = state >> PINFOLD_DFA_NUMBER_BITS;

	while ((byte = __atomic_load_n((const __u8 *)text++, __ATOMIC_RELAXED))) {
		now = next[now * classes + class_of[byte]];
		rights |= passed[now];
	}
	return now | rights << PINFOLD_DFA_NUMBER_BITS;
}

static bool shares_prefix(const __u8 *a, const __u8 *b, unsigned int bits)
{
	unsigned int bytes = bits / 8;

	return !memcmp(a, b, bytes) && !(bits % 8 && (a[bytes] ^ b[bytes]) >> (8 - bits % 8));
}

int pinfold_dfa_find_address(const struct pinfold_dfa *dfa, const __u8 address[16], __u16 port,
			     bool tcp)
{
	static const __u8 mapped[16] = { [10] = 0xff, [11] = 0xff };
	bool ipv4 = shares_prefix(address, mapped, MAPPED_PREFIX);
	int found = -1;

	for (size_t i = 0; i < dfa->table->addresses; i++) {
		const struct pinfold_address *rule = &dfa->addresses[i];

		if (port < rule->first_port || port > rule->last_port ||
		    (ipv4 && rule->prefix < MAPPED_PREFIX) ||
		    (!tcp && rule->flags & PINFOLD_ADDRESS_PROXY) ||
		    !shares_prefix(address, rule->address, rule->prefix))
			continue;
		found = (found < 0 ? 0 : found) | rule->flags;
	}
	return found;
}

__u32 pinfold_dfa_keep_state(const struct pinfold_dfa *dfa, const char *path, size_t length,
			     bool folder)
{
	__u32 state = pinfold_dfa_step(dfa, dfa->table->start, *PINFOLD_KEEP_PREFIX);

	for (size_t i = 0; i < length; i++)
		state = pinfold_dfa_step(dfa, state, path[i]);
	return folder && length > 1 ? pinfold_dfa_step(dfa, state, '/') : state;
}
