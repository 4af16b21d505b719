// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>

#include "must.h"
#include "spec.h"

#define STATES_MAX 1024

/*
 * A trie. A name that leaves it falls into a sink, of which there is one for
 * each set of rights, so that all ordinary folders of a grant are equivalent.
 */
struct trie {
	struct pinfold_table header;
	__u16 rights[STATES_MAX];
	__u16 beneath[STATES_MAX];
	__u16 *next;
};

static __u16 *row(struct trie *trie, __u16 state)
{
	return trie->next + state * trie->header.classes;
}

static __u16 add_state(struct trie *trie)
{
	check(trie->header.states < STATES_MAX);
	return trie->header.states++;
}

static void add_classes(struct pinfold_table *header, const struct grant *grant)
{
	for (; grant && grant->name; grant++)
		for (const __u8 *byte = (const __u8 *)grant->name; *byte; byte++)
			if (!header->class_of[*byte]) {
				header->class_of[tolower(*byte)] = header->classes;
				header->class_of[toupper(*byte)] = header->classes++;
			}
}

static void add_grants(struct trie *trie, const struct grant *grant)
{
	for (; grant && grant->name; grant++) {
		const __u8 *byte = (const __u8 *)grant->name;
		__u16 state = 0;

		for (; *byte && *byte != '*'; byte++) {
			__u16 *next = &row(trie, state)[trie->header.class_of[*byte]];

			if (!*next)
				*next = add_state(trie);
			state = *next;
		}
		(*byte ? trie->beneath : trie->rights)[state] |= grant->rights;
	}
}

static __u16 find_sink(struct trie *trie, __u16 first, __u16 rights)
{
	__u16 sink;

	for (sink = first; sink < trie->header.states; sink++)
		if (trie->rights[sink] == rights)
			return sink;
	add_state(trie);
	trie->rights[sink] = rights;
	for (size_t i = 0; i < trie->header.classes; i++)
		row(trie, sink)[i] = sink;
	return sink;
}

/* A state comes after its parent, so one pass hands rights all the way down. */
static void complete(struct trie *trie)
{
	const __u16 nodes = trie->header.states;

	for (__u16 state = 0; state < nodes; state++) {
		__u16 sink = find_sink(trie, nodes, trie->beneath[state]);
		__u16 *next = row(trie, state);

		trie->rights[state] |= trie->beneath[state];
		for (size_t i = 0; i < trie->header.classes; i++) {
			if (next[i])
				trie->beneath[next[i]] |= trie->beneath[state];
			else
				next[i] = sink;
		}
	}
}

void pinfold_spec_address(const char *text, __u8 address[16])
{
	check(inet_pton(AF_INET6, strchr(text, ':') ? text : "::ffff:0.0.0.0", address) == 1);
	check(strchr(text, ':') || inet_pton(AF_INET, text, address + 12) == 1);
}

static void put_opening(FILE *out, const struct opening *opening)
{
	struct pinfold_address rule = {
		.first_port = opening->port,
		.last_port = opening->port,
		.prefix = opening->prefix + (strchr(opening->network, ':') ? 0 : 96),
		.flags = opening->flags,
	};

	pinfold_spec_address(opening->network, rule.address);
	fwrite(&rule, sizeof(rule), 1, out);
}

void *pinfold_spec_compile(const struct spec *spec, size_t *size)
{
	struct trie trie = { .header = { .magic = PINFOLD_TABLE_MAGIC,
					 .version = PINFOLD_TABLE_VERSION,
					 .flags = spec->flags,
					 .mode = spec->mode,
					 .states = 1,
					 .classes = 1 } };
	struct pinfold_table *header = &trie.header;
	char *table;
	FILE *out;

	add_classes(header, spec->grants);
	add_classes(header, spec->more_grants);
	trie.next = calloc(STATES_MAX * header->classes, sizeof(__u16));
	check(trie.next);
	add_grants(&trie, spec->grants);
	add_grants(&trie, spec->more_grants);
	complete(&trie);
	while (spec->openings && spec->openings[header->addresses].network)
		header->addresses++;

	out = open_memstream(&table, size);
	check(out);
	fwrite(header, sizeof(*header), 1, out);
	for (size_t i = 0; i < header->addresses; i++)
		put_opening(out, &spec->openings[i]);
	fwrite(trie.rights, sizeof(__u16), header->states, out);
	fwrite(trie.next, sizeof(__u16), header->states * header->classes, out);
	check(!fclose(out));
	free(trie.next);
	return table;
}
