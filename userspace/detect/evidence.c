// SPDX-License-Identifier: GPL-2.0-or-later
#include "detect/evidence.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

struct pinfold_evidence *pinfold_evidence_new(struct pinfold_evidence *before, uint64_t time)
{
	struct pinfold_evidence *evidence = pinfold_alloc(1, sizeof(*evidence));

	evidence->references = 1;
	evidence->before = pinfold_evidence_get(before);
	evidence->steps = before ? before->steps + 1 : 1;
	evidence->began = before ? before->began : time;
	return evidence;
}

void pinfold_evidence_cite(struct pinfold_evidence *evidence, uint64_t seq)
{
	if (evidence->cited_count == PINFOLD_CITED_MAX)
		memmove(evidence->cited + 1, evidence->cited + 2,
			(--evidence->cited_count - 1) * sizeof(*evidence->cited));
	evidence->cited[evidence->cited_count++] = seq;
}

struct pinfold_evidence *pinfold_evidence_get(struct pinfold_evidence *evidence)
{
	if (evidence)
		evidence->references++;
	return evidence;
}

void pinfold_evidence_put(struct pinfold_evidence *evidence)
{
	if (!evidence || --evidence->references)
		return;
	pinfold_evidence_put(evidence->before);
	free(evidence);
}

json_t *pinfold_evidence_json(const struct pinfold_evidence *evidence)
{
	json_t *steps = evidence->before ? pinfold_evidence_json(evidence->before) : json_array();
	json_t *cited = json_array();

	for (size_t i = 0; i < evidence->cited_count; i++)
		json_array_append_new(cited, json_integer(evidence->cited[i]));
	json_array_append_new(steps, cited);
	return steps;
}
