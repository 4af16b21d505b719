// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/fates.h"

#include <sys/param.h>

#include "util/alloc.h"

#define SLOTS_MIN 1024
#define WASTE_MIN (1 << 20) /* bytes of entries with no fate that are worth dropping */
#define MULTIPLIER 0x9e3779b97f4a7c15ULL

/* The hash is seeded, because the agent chooses the paths. */
static uint32_t *slot_of(const struct pinfold_fates *fates, const char *path)
{
	uint64_t hash = fates->seed;
	size_t at;

	for (const char *byte = path; *byte; byte++)
		hash = (hash ^ hash >> 32 ^ (unsigned char)*byte) * MULTIPLIER;
	at = (hash >> 32) % fates->slot_count;
	while (fates->slots[at] && strcmp(fates->entries.data + fates->slots[at], path))
		at = (at + 1) % fates->slot_count;
	return &fates->slots[at];
}

static size_t entry_size(const char *path)
{
	return 1 + strlen(path) + 1;
}

/* Drops the entries that have no fate, and makes a table that is a third full. */
static void rebuild(struct pinfold_fates *fates)
{
	char *data = fates->entries.data;
	const char *path = NULL;
	enum pinfold_fate fate;
	size_t length = 0;

	fates->count = 0;
	for (size_t at = 0, size; at < fates->entries.length; at += size) {
		size = entry_size(data + at + 1);
		if (!data[at])
			continue;
		memmove(data + length, data + at, size);
		length += size;
		fates->count++;
	}
	fates->entries.length = length;

	free(fates->slots);
	fates->slot_count = MAX(3 * fates->count, SLOTS_MIN);
	fates->slots = pinfold_alloc(fates->slot_count, sizeof(*fates->slots));
	arc4random_buf(&fates->seed, sizeof(fates->seed));
	while ((path = pinfold_fates_next(fates, path, &fate)))
		*slot_of(fates, path) = path - data;
}

enum pinfold_fate pinfold_fates_get(const struct pinfold_fates *fates, const char *path)
{
	uint32_t offset = fates->slots ? *slot_of(fates, path) : 0;

	return offset ? fates->entries.data[offset - 1] : PINFOLD_FATE_NONE;
}

void pinfold_fates_set(struct pinfold_fates *fates, const char *path, enum pinfold_fate fate)
{
	uint32_t *slot = fates->slots ? slot_of(fates, path) : NULL;
	char *stored;

	if (!slot || !*slot) {
		if (!fate)
			return;
		if (3 * fates->count >= 2 * fates->slot_count ||
		    fates->entries.length > 2 * fates->bytes + WASTE_MIN) {
			rebuild(fates);
			slot = slot_of(fates, path);
		}
		pinfold_buffer_add(&fates->entries, "", 1);
		*slot = fates->entries.length;
		pinfold_buffer_add_word(&fates->entries, path);
		fates->count++;
	}
	stored = &fates->entries.data[*slot - 1];
	fates->bytes += (!!fate - !!*stored) * entry_size(path);
	*stored = fate;
}

const char *pinfold_fates_next(const struct pinfold_fates *fates, const char *path,
			       enum pinfold_fate *fate)
{
	const char *data = fates->entries.data;

	for (size_t at = path ? path - data + strlen(path) + 1 : 0; at < fates->entries.length;
	     at += entry_size(data + at + 1)) {
		*fate = data[at];
		if (*fate)
			return data + at + 1;
	}
	return NULL;
}

void pinfold_fates_clear(struct pinfold_fates *fates)
{
	pinfold_buffer_clear(&fates->entries);
	free(fates->slots);
}
