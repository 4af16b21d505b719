// SPDX-License-Identifier: GPL-2.0-only
#include "detect/lineage.h"

#include "util/alloc.h"

/*
 * No record tells of an exit, so the least recently active process makes way. Those that
 * have got no further than the first step have places of their own: an agent waits quietly
 * while one build of its own starts thousands of processes.
 */
#define FOUNDERS_MAX 64
#define HEIRS_MAX 256

struct pinfold_heir {
	uint32_t pid;
	uint32_t ppid;
	uint64_t active; /* seq */
	struct pinfold_trail *trail; /* NULL in a free place */
};

/* A process that has the number of an earlier one seldom has its parent too. */
static struct pinfold_trail *inherit(struct pinfold_lineage *lineage,
				     const struct pinfold_entry *entry)
{
	struct pinfold_trail *own = NULL, *parents = NULL;

	for (size_t i = 0; lineage->heirs && i < HEIRS_MAX; i++) {
		struct pinfold_heir *heir = &lineage->heirs[i];

		if (!heir->trail)
			continue;
		if (heir->pid == entry->pid) {
			if (heir->ppid == entry->ppid)
				own = pinfold_trail_get(heir->trail);
			pinfold_trail_put(heir->trail);
			*heir = (struct pinfold_heir){};
		} else if (heir->pid == entry->ppid) {
			heir->active = entry->seq;
			parents = heir->trail;
		}
	}
	return own ?: pinfold_trail_get(parents);
}

static void bequeath(struct pinfold_lineage *lineage, const struct pinfold_entry *entry,
		     struct pinfold_trail *trail)
{
	size_t first = trail->before ? FOUNDERS_MAX : 0;
	size_t end = trail->before ? HEIRS_MAX : FOUNDERS_MAX;
	struct pinfold_heir *idlest;

	if (!lineage->heirs)
		lineage->heirs = pinfold_alloc(HEIRS_MAX, sizeof(*lineage->heirs));
	idlest = &lineage->heirs[first];
	for (size_t i = first; i < end; i++)
		if (lineage->heirs[i].active < idlest->active)
			idlest = &lineage->heirs[i];
	pinfold_trail_put(idlest->trail);
	*idlest = (struct pinfold_heir){ entry->pid, entry->ppid, entry->seq, trail };
}

struct pinfold_trail *pinfold_lineage_feed(struct pinfold_lineage *lineage,
					   const struct pinfold_detection *detection,
					   const struct pinfold_observation *seen)
{
	const struct pinfold_entry *entry = seen->entry;
	struct pinfold_trail *trail, *next = NULL;

	if (seen->entry->op != PINFOLD_OP_EXEC)
		return NULL;
	trail = inherit(lineage, entry);
	if (trail && pinfold_has_expired(trail->began, detection->within, entry->time))
		pinfold_trail_put(pinfold_take(trail));
	if (pinfold_step_matches(&detection->steps[trail ? trail->steps : 0], seen)) {
		next = pinfold_trail_new(trail, entry->time);
		pinfold_trail_cite(next, entry->seq);
	}
	if (next && next->steps < detection->step_count) {
		pinfold_trail_put(trail);
		trail = pinfold_take(next);
	}
	if (trail)
		bequeath(lineage, entry, trail);
	return next;
}

void pinfold_lineage_release(struct pinfold_lineage *lineage)
{
	for (size_t i = 0; lineage->heirs && i < HEIRS_MAX; i++)
		pinfold_trail_put(lineage->heirs[i].trail);
	free(lineage->heirs);
}
