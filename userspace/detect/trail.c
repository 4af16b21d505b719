// SPDX-License-Identifier: GPL-2.0-only
#include "detect/trail.h"

#include <stdlib.h>
#include <string.h>

#include "util/alloc.h"

struct pinfold_trail *pinfold_trail_new(struct pinfold_trail *before, uint64_t time)
{
	struct pinfold_trail *trail = pinfold_alloc(1, sizeof(*trail));

	trail->references = 1;
	trail->before = pinfold_trail_get(before);
	trail->steps = before ? before->steps + 1 : 1;
	trail->began = before ? before->began : time;
	return trail;
}

void pinfold_trail_cite(struct pinfold_trail *trail, uint64_t seq)
{
	if (trail->cited_count == PINFOLD_CITED_MAX)
		memmove(trail->cited + 1, trail->cited + 2,
			(--trail->cited_count - 1) * sizeof(*trail->cited));
	trail->cited[trail->cited_count++] = seq;
}

struct pinfold_trail *pinfold_trail_get(struct pinfold_trail *trail)
{
	if (trail)
		trail->references++;
	return trail;
}

void pinfold_trail_put(struct pinfold_trail *trail)
{
	if (!trail || --trail->references)
		return;
	pinfold_trail_put(trail->before);
	free(trail);
}

json_t *pinfold_trail_json(const struct pinfold_trail *trail)
{
	json_t *steps = trail->before ? pinfold_trail_json(trail->before) : json_array();
	json_t *cited = json_array();

	for (size_t i = 0; i < trail->cited_count; i++)
		json_array_append_new(cited, json_integer(trail->cited[i]));
	json_array_append_new(steps, cited);
	return steps;
}
