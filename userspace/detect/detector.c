// SPDX-License-Identifier: GPL-2.0-or-later
#include "detect/detector.h"

#include "audit/start.h"
#include "detect/lineage.h"
#include "detect/sequence.h"
#include "util/alloc.h"
#include "util/text.h"

/* The most alerts from one detection within its window. */
#define ALERTS_MAX 8
#define MODEL_HOSTS_MAX 1024
/* An alert must fit in a note, so a program's path is left out if it is longer than this. */
#define EXE_MAX 512

struct tracker {
	struct pinfold_detection detection;
	struct pinfold_sequence sequence;
	struct pinfold_lineage lineage;
	unsigned int allowed_ops; /* skip an allowed record, as most are, with any other op */
	struct {
		uint64_t time;
		uint64_t about; /* a hash of the target; 0 in an unused slot */
	} alerts[ALERTS_MAX];
};

struct pinfold_detector {
	struct pinfold_facts facts;
	struct pinfold_hosts models;
	struct tracker *trackers;
	size_t count;
};

static unsigned int allowed_ops(const struct pinfold_detection *detection)
{
	unsigned int ops = 0;

	/* Any exec can pass its parent's progress on, whether or not it matches a step. */
	if (detection->lineage)
		return 1U << PINFOLD_OP_EXEC;
	for (size_t i = 0; i < detection->step_count; i++)
		for (size_t j = 0; j < detection->steps[i].match.count; j++)
			ops |= pinfold_condition_allowed_ops(&detection->steps[i].match.at[j]);
	return ops;
}

struct pinfold_detector *pinfold_detector_new(json_t *detections, const json_t *start,
					      struct pinfold_error *err)
{
	struct pinfold_detector *detector __detector = pinfold_alloc(1, sizeof(*detector));
	size_t i, cost = 0;
	json_t *json;

	if (json_array_size(detections) > PINFOLD_DETECTIONS_MAX) {
		pinfold_error_set(err, "a label has at most %d detections", PINFOLD_DETECTIONS_MAX);
		return NULL;
	}
	pinfold_start_facts(start, &detector->facts);
	json_array_foreach(json_object_get(start, "model_hosts"), i, json)
		if (i < MODEL_HOSTS_MAX)
			pinfold_hosts_add(&detector->models, "", json_string_value(json) ?: "");
	json_array_foreach(detections, i, json) {
		struct tracker *tracker = pinfold_append(detector->trackers, detector->count);

		if (pinfold_detection_parse(&tracker->detection, json, &detector->facts, &cost,
					    err))
			return NULL;
		tracker->allowed_ops = allowed_ops(&tracker->detection);
	}
	return pinfold_take(detector);
}

void pinfold_detector_free(struct pinfold_detector *detector)
{
	if (!detector)
		return;
	for (size_t i = 0; i < detector->count; i++) {
		pinfold_detection_release(&detector->trackers[i].detection);
		pinfold_sequence_release(&detector->trackers[i].sequence);
		pinfold_lineage_release(&detector->trackers[i].lineage);
	}
	free(detector->trackers);
	pinfold_hosts_release(&detector->models);
	pinfold_facts_release(&detector->facts);
	free(detector);
}

/*
 * Limits repeated alerts. If the last step has a count, the detection alerts once in its window.
 * Otherwise it alerts once for each target.
 */
static bool should_alert(struct tracker *tracker, const struct pinfold_observation *seen)
{
	const struct pinfold_detection *detection = &tracker->detection;
	bool burst = detection->steps[detection->step_count - 1].count > 1;
	uint64_t about = pinfold_trait_digest(burst ? PINFOLD_TRAIT_NONE : PINFOLD_TRAIT_TARGET,
					      seen, NULL);
	uint64_t now = seen->entry->time;
	int vacant = -1;

	for (int i = 0; i < ALERTS_MAX; i++) {
		if (!tracker->alerts[i].about ||
		    pinfold_has_expired(tracker->alerts[i].time, detection->within, now))
			vacant = i;
		else if (tracker->alerts[i].about == about)
			return false;
	}
	if (vacant < 0)
		return false;
	tracker->alerts[vacant].time = now;
	tracker->alerts[vacant].about = about;
	return true;
}

static void raise_alert(const struct pinfold_detection *detection,
			const struct pinfold_evidence *evidence, const struct pinfold_entry *last,
			pinfold_alert_handler *handler, void *data)
{
	json_auto_t *fields =
		pinfold_must(json_pack("{ss, ss, ss, ss, ss, ss, so, sI, sI, sI, so}", "op",
				       "alert", "verdict", "allow", "target", detection->name,
				       "reason", detection->reason, "severity", detection->severity,
				       "response", pinfold_response_names[detection->response],
				       "steps", pinfold_evidence_json(evidence), "pid",
				       (json_int_t)last->pid, "ppid", (json_int_t)last->ppid, "uid",
				       (json_int_t)last->uid, "exe",
				       pinfold_text_json(strlen(last->exe) <= EXE_MAX ? last->exe :
											"")));

	handler(fields, detection->response, data);
}

void pinfold_detector_feed(struct pinfold_detector *detector, const struct pinfold_entry *entry,
			   pinfold_alert_handler *handler, void *data)
{
	const char *home = pinfold_facts_get(&detector->facts, PINFOLD_FACT_HOME);
	struct pinfold_observation seen;

	/* After a thaw, let each detection alert again, and so freeze the label again. */
	if (entry->op == PINFOLD_OP_THAW)
		for (size_t i = 0; i < detector->count; i++)
			memset(detector->trackers[i].alerts, 0, sizeof(detector->trackers->alerts));

	pinfold_observation_init(&seen, entry, &detector->models);
	if (!seen.words[PINFOLD_TEST_OP] ||
	    (entry->flags & PINFOLD_RECORD_QUIET && !(entry->flags & PINFOLD_RECORD_WATCHED)))
		return;
	for (size_t i = 0; i < detector->count; i++) {
		struct tracker *tracker = &detector->trackers[i];
		const struct pinfold_detection *detection = &tracker->detection;
		struct pinfold_evidence *evidence;

		if (entry->verdict == PINFOLD_VERDICT_ALLOW &&
		    !(tracker->allowed_ops & seen.words[PINFOLD_TEST_OP]))
			continue;
		evidence = detection->lineage ?
				   pinfold_lineage_feed(&tracker->lineage, detection, &seen) :
				   pinfold_sequence_feed(&tracker->sequence, detection, &seen,
							 home);
		if (evidence && should_alert(tracker, &seen) && handler)
			raise_alert(detection, evidence, entry, handler, data);
		pinfold_evidence_put(evidence);
	}
}
