// SPDX-License-Identifier: GPL-2.0-or-later
#include "detect/sequence.h"

#include "util/alloc.h"
#include "util/text.h"

/* A step with "same" counts each group of records apart, so it keeps this many extra hits. */
#define OTHER_GROUPS_MAX 256

/* A record that matched a step. */
struct pinfold_hit {
	uint64_t time;
	uint64_t seq;
	uint64_t distinct;
	uint64_t same;
	struct pinfold_evidence *before; /* the previous step's evidence when the record came */
};

/* Never 0. A hash collision only makes two records count as having the same trait. */
static uint64_t digest(const char *text, size_t length)
{
	return pinfold_text_hash(text, length) ?: 1;
}

/* The length of the area of @path: up to its second component below the home or the root. */
static size_t area_length(const char *path, const char *home)
{
	const char *end = path;

	if (home && pinfold_text_starts(path, home) && path[strlen(home)] == '/')
		end += strlen(home);
	for (int names = 0; names < 2 && *end; names++)
		end = strchrnul(end + 1, '/');
	return end - path;
}

/* The last two parts of a DNS name. */
static const char *domain_of(const char *name)
{
	const char *dot = strrchr(name, '.');

	dot = dot ? memrchr(name, '.', dot - name) : NULL;
	return dot ? dot + 1 : name;
}

uint64_t pinfold_trait_digest(enum pinfold_trait trait, const struct pinfold_observation *seen,
			      const char *home)
{
	const char *text = pinfold_entry_subject(seen->entry);

	switch (trait) {
	case PINFOLD_TRAIT_NONE:
		return 1;
	case PINFOLD_TRAIT_TARGET:
		break;
	case PINFOLD_TRAIT_AREA:
		return *text == '/' ? digest(text, area_length(text, home)) : 0;
	case PINFOLD_TRAIT_HOST:
		text = seen->has_host ? seen->host.name : NULL;
		break;
	case PINFOLD_TRAIT_DOMAIN:
		text = seen->has_host && !seen->host.is_address ? domain_of(seen->host.name) : NULL;
		break;
	}
	return text ? digest(text, strlen(text)) : 0;
}

static void drop_hits(struct pinfold_progress *progress, size_t first, size_t count)
{
	struct pinfold_hit *hits = progress->hits;

	if (!count)
		return;
	for (size_t i = first; i < first + count; i++)
		pinfold_evidence_put(hits[i].before);
	progress->count -= count;
	memmove(hits + first, hits + first + count, (progress->count - first) * sizeof(*hits));
}

static uint64_t hit_began(const struct pinfold_hit *hit)
{
	return hit->before ? hit->before->began : hit->time;
}

/* Hits are in the order in which they began, so the expired ones are at the front. */
static void add_hit(struct pinfold_progress *progress, const struct pinfold_step *step,
		    const struct pinfold_hit *hit, uint64_t within)
{
	size_t room = step->count + (step->same ? OTHER_GROUPS_MAX : 0), expired = 0;

	if (!progress->hits)
		progress->hits = pinfold_alloc(room, sizeof(*hit));
	while (expired < progress->count &&
	       pinfold_has_expired(hit_began(&progress->hits[expired]), within, hit->time))
		expired++;
	drop_hits(progress, 0, expired);
	for (size_t i = 0; step->distinct && i < progress->count; i++)
		if (progress->hits[i].distinct == hit->distinct &&
		    progress->hits[i].same == hit->same)
			drop_hits(progress, i, 1);
	drop_hits(progress, 0, progress->count == room);
	progress->hits[progress->count++] = *hit;
	pinfold_evidence_get(hit->before);
}

/* Returns new evidence if @group has @needed hits, citing the latest ones. Otherwise NULL. */
static struct pinfold_evidence *complete(const struct pinfold_progress *progress, size_t needed,
					 uint64_t group)
{
	const struct pinfold_hit *hits = progress->hits;
	size_t first = progress->count;
	struct pinfold_evidence *evidence;

	while (needed && first >= needed)
		needed -= hits[--first].same == group;
	if (needed)
		return NULL;
	evidence = pinfold_evidence_new(hits[first].before, hits[first].time);
	for (size_t i = first; i < progress->count; i++)
		if (hits[i].same == group)
			pinfold_evidence_cite(evidence, hits[i].seq);
	return evidence;
}

static void advance(struct pinfold_sequence *sequence, const struct pinfold_detection *detection,
		    size_t index, const struct pinfold_observation *seen, const char *home)
{
	struct pinfold_evidence *before = index ? sequence->steps[index - 1].evidence : NULL,
				*evidence;
	struct pinfold_progress *progress = &sequence->steps[index];
	const struct pinfold_step *step = &detection->steps[index];
	const struct pinfold_entry *entry = seen->entry;
	struct pinfold_hit hit = { .time = entry->time, .seq = entry->seq, .before = before };

	if (index && (!before || pinfold_has_expired(before->began, detection->within, hit.time)))
		return;
	if (!pinfold_step_matches(step, seen))
		return;
	hit.distinct = pinfold_trait_digest(step->distinct, seen, home);
	hit.same = pinfold_trait_digest(step->same, seen, home);
	if (!hit.distinct || !hit.same)
		return;
	add_hit(progress, step, &hit, detection->within);
	evidence = complete(progress, step->count, hit.same);
	if (evidence && (!progress->evidence || evidence->began >= progress->evidence->began ||
			 progress->evidence->began > hit.time)) {
		pinfold_evidence_put(progress->evidence);
		progress->evidence = pinfold_take(evidence);
	}
	pinfold_evidence_put(evidence);
}

struct pinfold_evidence *pinfold_sequence_feed(struct pinfold_sequence *sequence,
					       const struct pinfold_detection *detection,
					       const struct pinfold_observation *seen,
					       const char *home)
{
	struct pinfold_progress *last = &sequence->steps[detection->step_count - 1];

	/* Go backwards, so that one record can't complete two steps in a row. */
	for (size_t i = detection->step_count; i--;)
		advance(sequence, detection, i, seen, home);
	if (last->evidence)
		drop_hits(last, 0, last->count);
	return pinfold_take(last->evidence);
}

void pinfold_sequence_release(struct pinfold_sequence *sequence)
{
	for (size_t i = 0; i < PINFOLD_STEPS_MAX; i++) {
		struct pinfold_progress *progress = &sequence->steps[i];

		drop_hits(progress, 0, progress->count);
		free(progress->hits);
		pinfold_evidence_put(progress->evidence);
	}
}
