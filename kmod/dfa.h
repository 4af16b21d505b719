/* SPDX-License-Identifier: GPL-2.0-only */
/* The verifier and the matcher. This and dfa.c also build in userspace. */
#ifndef PINFOLD_DFA_H
#define PINFOLD_DFA_H

#ifndef __KERNEL__
#include <stdbool.h>
#include <stddef.h>
#endif

#include <uapi/pinfold.h>

/* A view of a verified table, valid for as long as the table's bytes are. */
struct pinfold_dfa {
	const struct pinfold_table *table;
	const struct pinfold_address *addresses;
	const __u16 *rights;
	const __u16 *next;
	const __u16 *passed; /* or NULL */
};

/* A state is its number in the table, and above that the rights that were passed to it. */
#define PINFOLD_DFA_NUMBER_BITS 16
#define PINFOLD_DFA_NUMBER_MASK 0xffffU

/* Returns NULL and fills in @dfa, or says what is wrong. @data is aligned to 4 bytes. */
const char *pinfold_dfa_verify(struct pinfold_dfa *dfa, const void *data, size_t size);

/* Fills in @dfa for a table that is known to be sound. */
void pinfold_dfa_view(struct pinfold_dfa *dfa, const struct pinfold_table *table);

/*
 * Returns the flags of the address rules that cover a peer, ORed together, or
 * -1 if none does.
 */
int pinfold_dfa_find_address(const struct pinfold_dfa *dfa, const __u8 address[16], __u16 port,
			     bool tcp);

static inline __u32 pinfold_dfa_step(const struct pinfold_dfa *dfa, __u32 state, __u8 byte)
{
	__u32 number = state & PINFOLD_DFA_NUMBER_MASK;
	__u32 next = dfa->next[number * dfa->table->classes + dfa->table->class_of[byte]];

	if (!dfa->passed)
		return next;
	return next | (state - number) | (__u32)dfa->passed[next] << PINFOLD_DFA_NUMBER_BITS;
}

static inline __u32 pinfold_dfa_rights(const struct pinfold_dfa *dfa, __u32 state)
{
	__u32 rights = dfa->rights[state & PINFOLD_DFA_NUMBER_MASK];

	if (rights & (PINFOLD_RIGHT_DENY | PINFOLD_RIGHT_HIDDEN))
		return rights;
	return rights | state >> PINFOLD_DFA_NUMBER_BITS;
}

/* Whether the name that took the second match to @state is an entry of a public folder. */
static inline bool pinfold_dfa_is_public_entry(const struct pinfold_dfa *dfa, __u32 state)
{
	__u32 as_folder = pinfold_dfa_step(dfa, state, '/');

	return (pinfold_dfa_rights(dfa, state) | pinfold_dfa_rights(dfa, as_folder)) &
	       PINFOLD_RIGHT_PUBLIC;
}

/* The state after PINFOLD_KEEP_PREFIX and @length bytes of @path. Adds a folder's final slash. */
__u32 pinfold_dfa_keep_state(const struct pinfold_dfa *dfa, const char *path, size_t length,
			     bool folder);

static inline bool pinfold_dfa_keeps(const struct pinfold_dfa *dfa, __u32 keep_state)
{
	return (pinfold_dfa_rights(dfa, keep_state) &
		(PINFOLD_KEEP_WANTED | PINFOLD_KEEP_WAIVED)) == PINFOLD_KEEP_WANTED;
}

__u32 pinfold_dfa_walk_passing(const struct pinfold_dfa *dfa, __u32 state, const char *text);

/* Reads each byte once, since a dentry's name can change under the reader. */
static inline __u32 pinfold_dfa_walk(const struct pinfold_dfa *dfa, __u32 state, const char *text)
{
	const __u8 *class_of = dfa->table->class_of;
	const size_t classes = dfa->table->classes;
	const __u16 *next = dfa->next;
	size_t now = state, byte;

	if (dfa->passed)
		return pinfold_dfa_walk_passing(dfa, state, text);
	while ((byte = __atomic_load_n((const __u8 *)text++, __ATOMIC_RELAXED)))
		now = next[now * classes + class_of[byte]];
	return now;
}

#endif
