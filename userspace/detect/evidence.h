/* SPDX-License-Identifier: GPL-2.0-only */
/* The evidence that a detection has got as far as some step. Shared, and never changed. */
#ifndef PINFOLD_DETECT_EVIDENCE_H
#define PINFOLD_DETECT_EVIDENCE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Of a step that counts more records, the first and the latest ones are cited. */
#define PINFOLD_CITED_MAX 8

struct pinfold_evidence {
	unsigned int references;
	struct pinfold_evidence *before; /* of the previous step; NULL for the first */
	size_t steps; /* that are complete */
	uint64_t began; /* the time of the first record of the first step */
	uint64_t cited[PINFOLD_CITED_MAX];
	size_t cited_count;
};

/* Completes the step after @before, whose first record came at @time. */
struct pinfold_evidence *pinfold_evidence_new(struct pinfold_evidence *before, uint64_t time);
/* Takes a step's records in order. */
void pinfold_evidence_cite(struct pinfold_evidence *evidence, uint64_t seq);

/* Both take NULL. */
struct pinfold_evidence *pinfold_evidence_get(struct pinfold_evidence *evidence);
void pinfold_evidence_put(struct pinfold_evidence *evidence);

/* For each step, the list of its cited records. */
json_t *pinfold_evidence_json(const struct pinfold_evidence *evidence);

/* A clock that was set back makes nothing expire. */
static inline bool pinfold_has_expired(uint64_t began, uint64_t within, uint64_t now)
{
	return now > began && now - began > within;
}

#endif
