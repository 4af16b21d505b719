/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A detection, and the JSON in which it is sent to the recorder:
 *
 *	{name, severity, reason, response, within (seconds), lineage,
 *	 steps: [{match: [CONDITION], except: [CONDITION], count, distinct, same}]}
 *
 * where a CONDITION maps the names of tests to lists of values.
 */
#ifndef PINFOLD_DETECT_DETECTION_H
#define PINFOLD_DETECT_DETECTION_H

#include "detect/condition.h"

/* These bound the recorder's memory for a label, and its work for each record. */
#define PINFOLD_DETECTIONS_MAX 64
#define PINFOLD_STEPS_MAX 8
#define PINFOLD_STEP_COUNT_MAX 1000
#define PINFOLD_DETECTIONS_COST_MAX 2048 /* conditions and patterns */
#define PINFOLD_WITHIN_MAX (24 * 60 * 60)

enum pinfold_response {
	PINFOLD_RESPONSE_ALERT,
	PINFOLD_RESPONSE_CUT,
	PINFOLD_RESPONSE_FREEZE,
	PINFOLD_RESPONSE_KILL,
};

/* What "distinct" and "same" compare records by. */
enum pinfold_trait {
	PINFOLD_TRAIT_NONE,
	PINFOLD_TRAIT_TARGET,
	PINFOLD_TRAIT_AREA,
	PINFOLD_TRAIT_HOST,
	PINFOLD_TRAIT_DOMAIN,
};

/* Each ends in NULL. */
extern const char *const pinfold_severity_names[];
extern const char *const pinfold_response_names[];
extern const char *const pinfold_trait_names[];

struct pinfold_conditions {
	struct pinfold_condition *at;
	size_t count;
};

struct pinfold_step {
	struct pinfold_conditions match;
	struct pinfold_conditions except;
	unsigned int count;
	enum pinfold_trait distinct;
	enum pinfold_trait same;
};

struct pinfold_detection {
	char *name;
	char *reason;
	const char *severity;
	enum pinfold_response response;
	uint64_t within; /* nanoseconds */
	bool lineage; /* each step's process is the previous step's, or a descendant */
	struct pinfold_step steps[PINFOLD_STEPS_MAX];
	size_t step_count;
};

/*
 * Validates @json, which is untrusted, and adds its cost to *@cost. @detection must start out
 * zeroed. Release it even if this fails.
 */
int pinfold_detection_parse(struct pinfold_detection *detection, json_t *json,
			    const struct pinfold_facts *facts, size_t *cost,
			    struct pinfold_error *err);
void pinfold_detection_release(struct pinfold_detection *detection);

bool pinfold_step_matches(const struct pinfold_step *step, const struct pinfold_observation *seen);

#endif
