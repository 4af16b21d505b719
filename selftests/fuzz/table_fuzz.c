// SPDX-License-Identifier: GPL-2.0-only
/* Any bytes as a table: once the verifier accepts them, the matcher must stay within them. */
#include <stdint.h>
#include <string.h>

#include "../../kmod/dfa.h"
#include "util/alloc.h"
#include "util/cleanup.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void try_table(const void *table, size_t size, const char *path)
{
	static const __u8 address[16] = { [10] = 0xff, [11] = 0xff, [12] = 127, [15] = 1 };
	struct pinfold_dfa dfa;

	if (pinfold_dfa_verify(&dfa, table, size))
		return;
	if ((__u16)pinfold_dfa_walk(&dfa, dfa.table->start, path) >= dfa.table->states)
		abort();
	for (__u32 state = 0; state < dfa.table->states; state++)
		for (unsigned int byte = 0; byte < 256; byte++)
			if ((__u16)pinfold_dfa_step(&dfa, state, byte) >= dfa.table->states)
				abort();
	if (pinfold_dfa_find_address(&dfa, address, 443, true) > PINFOLD_ADDRESS_ALL)
		abort();
}

/* Random bytes seldom have the size that their header asks for, so this builds one around them. */
static void try_framed(const uint8_t *data, size_t size, const char *path)
{
	struct pinfold_table header = {
		.magic = PINFOLD_TABLE_MAGIC,
		.version = PINFOLD_TABLE_VERSION,
		.flags = data[0] & PINFOLD_TABLE_PASSES,
		.states = data[0] % 8,
		.classes = data[1] % 8,
		.start = data[2] % 8,
		.addresses = data[3] % 3,
	};
	size_t body = header.addresses * sizeof(struct pinfold_address) +
		      header.states * (header.classes + (header.flags ? 2 : 1)) * sizeof(__u16);
	char *table __free = pinfold_alloc(1, sizeof(header) + body);

	header.class_of[data[4]] = data[5];
	size -= 6;
	memcpy(table, &header, sizeof(header));
	memcpy(table + sizeof(header), data + 6, size < body ? size : body);
	try_table(table, sizeof(header) + body, path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *path __free = pinfold_strndup((const char *)data, size);
	void *aligned __free = pinfold_alloc(1, size);

	memcpy(aligned, data, size);
	try_table(aligned, size, path);
	if (size >= 6)
		try_framed(data, size, path);
	return 0;
}
