// SPDX-License-Identifier: GPL-2.0-or-later
#include "detect/lineage.h"

#include "util/alloc.h"

/*
 * Exits aren't recorded, so when the table is full the least recently active process is evicted.
 * Processes that have only matched the first step have their own slots. Otherwise an idle agent
 * would be evicted by the thousands of processes of a build that it started.
 */
#define FIRST_STEP_MAX 64
#define PROCESSES_MAX 256

struct pinfold_process {
	uint32_t pid;
	uint32_t ppid;
	uint64_t active; /* the seq of the last exec by it or a child */
	struct pinfold_evidence *evidence; /* NULL in an unused slot */
};

/*
 * Returns the progress of the process, or else of its parent. A pid can be reused, so an entry
 * counts only if its ppid matches too.
 */
static struct pinfold_evidence *inherit(struct pinfold_lineage *lineage,
					const struct pinfold_entry *entry)
{
	struct pinfold_evidence *own = NULL, *parents = NULL;

	for (size_t i = 0; lineage->processes && i < PROCESSES_MAX; i++) {
		struct pinfold_process *process = &lineage->processes[i];

		if (!process->evidence)
			continue;
		if (process->pid == entry->pid) {
			if (process->ppid == entry->ppid)
				own = pinfold_evidence_get(process->evidence);
			pinfold_evidence_put(process->evidence);
			*process = (struct pinfold_process){};
		} else if (process->pid == entry->ppid) {
			process->active = entry->seq;
			parents = process->evidence;
		}
	}
	return own ?: pinfold_evidence_get(parents);
}

static void remember(struct pinfold_lineage *lineage, const struct pinfold_entry *entry,
		     struct pinfold_evidence *evidence)
{
	size_t first = evidence->before ? FIRST_STEP_MAX : 0;
	size_t end = evidence->before ? PROCESSES_MAX : FIRST_STEP_MAX;
	struct pinfold_process *idlest;

	if (!lineage->processes)
		lineage->processes = pinfold_alloc(PROCESSES_MAX, sizeof(*lineage->processes));
	idlest = &lineage->processes[first];
	for (size_t i = first; i < end; i++)
		if (lineage->processes[i].active < idlest->active)
			idlest = &lineage->processes[i];
	pinfold_evidence_put(idlest->evidence);
	*idlest = (struct pinfold_process){ entry->pid, entry->ppid, entry->seq, evidence };
}

struct pinfold_evidence *pinfold_lineage_feed(struct pinfold_lineage *lineage,
					      const struct pinfold_detection *detection,
					      const struct pinfold_observation *seen)
{
	const struct pinfold_entry *entry = seen->entry;
	struct pinfold_evidence *evidence, *next = NULL;

	if (seen->entry->op != PINFOLD_OP_EXEC)
		return NULL;
	evidence = inherit(lineage, entry);
	if (evidence && pinfold_has_expired(evidence->began, detection->within, entry->time))
		pinfold_evidence_put(pinfold_take(evidence));
	if (pinfold_step_matches(&detection->steps[evidence ? evidence->steps : 0], seen)) {
		next = pinfold_evidence_new(evidence, entry->time);
		pinfold_evidence_cite(next, entry->seq);
	}
	if (next && next->steps < detection->step_count) {
		pinfold_evidence_put(evidence);
		evidence = pinfold_take(next);
	}
	if (evidence)
		remember(lineage, entry, evidence);
	return next;
}

void pinfold_lineage_release(struct pinfold_lineage *lineage)
{
	for (size_t i = 0; lineage->processes && i < PROCESSES_MAX; i++)
		pinfold_evidence_put(lineage->processes[i].evidence);
	free(lineage->processes);
}
