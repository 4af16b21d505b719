/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What became of each changed path. A JSON object would take four times the memory. */
#ifndef PINFOLD_REPORT_FATES_H
#define PINFOLD_REPORT_FATES_H

#include <stdbool.h>
#include <stdint.h>

#include "util/buffer.h"

/* The record of a rename doesn't say whether it replaced a file, so its target is "changed". */
enum pinfold_fate {
	PINFOLD_FATE_NONE,
	PINFOLD_FATE_NEW,
	PINFOLD_FATE_CHANGED,
	PINFOLD_FATE_DELETED,
	PINFOLD_FATE_UNDONE,
	PINFOLD_FATES
};

/* A zeroed one is empty. */
struct pinfold_fates {
	struct pinfold_buffer entries; /* each is a fate's byte, and a path with its NUL */
	size_t count; /* of entries, with those that have no fate any more */
	size_t bytes; /* of the entries that have one */
	uint32_t *slots; /* a hash table of the offsets of paths; 0 is free */
	size_t slot_count;
	uint64_t seed;
};

enum pinfold_fate pinfold_fates_get(const struct pinfold_fates *fates, const char *path);

/* Only a path that is there already may be set between calls of pinfold_fates_next(). */
void pinfold_fates_set(struct pinfold_fates *fates, const char *path, enum pinfold_fate fate);

/* The next path that has a *@fate, in the order in which they came. Begins and ends with NULL. */
const char *pinfold_fates_next(const struct pinfold_fates *fates, const char *path,
			       enum pinfold_fate *fate);

void pinfold_fates_clear(struct pinfold_fates *fates);

#endif
