// SPDX-License-Identifier: GPL-2.0-only
#include "detect/lineage.h"

#include "util/alloc.h"

/*
 * No record tells of an exit, so the least recently active process makes way. Those that
 * have got no further than the first step have places of their own: an agent waits quietly
 * while one build of its own starts thousands of processes.
 */
#define FIRST_STEP_MAX 64
#define PROCESSES_MAX 256

struct pinfold_process {
	uint32_t pid;
	uint32_t ppid;
	uint64_t active; /* seq */
	struct pinfold_evidence *evidence; /* NULL in a free place */
};

/* A process that has the number of an earlier one seldom has its parent too. */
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
