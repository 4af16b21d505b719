/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The records that completed a detection's steps so far: one node for each step, linked to the
 * previous one. Nodes are reference-counted, and don't change once they are shared.
 */
#ifndef PINFOLD_DETECT_EVIDENCE_H
#define PINFOLD_DETECT_EVIDENCE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* If a step matches more records than this, only the first and the latest are cited. */
#define PINFOLD_CITED_MAX 8

struct pinfold_evidence {
	unsigned int references;
	struct pinfold_evidence *before; /* of the previous step; NULL for the first */
	size_t steps; /* how many are complete, this one included */
	uint64_t began; /* the time of the first record of the first step */
	uint64_t cited[PINFOLD_CITED_MAX];
	size_t cited_count;
};

/* Returns a node for the step after @before. @time is that of the step's first record. */
struct pinfold_evidence *pinfold_evidence_new(struct pinfold_evidence *before, uint64_t time);
/* Adds a record to the step. Call it in the records' order. */
void pinfold_evidence_cite(struct pinfold_evidence *evidence, uint64_t seq);

/* Both accept NULL. */
struct pinfold_evidence *pinfold_evidence_get(struct pinfold_evidence *evidence);
void pinfold_evidence_put(struct pinfold_evidence *evidence);

/* For each step, the list of its cited records. */
json_t *pinfold_evidence_json(const struct pinfold_evidence *evidence);

/* If the clock was set back, nothing expires. */
static inline bool pinfold_has_expired(uint64_t began, uint64_t within, uint64_t now)
{
	return now > began && now - began > within;
}

#endif
