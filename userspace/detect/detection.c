// SPDX-License-Identifier: GPL-2.0-or-later
#include "detect/detection.h"

#include "util/alloc.h"
#include "util/clock.h"
#include "util/text.h"

#define NAME_BYTES PINFOLD_ALNUM "._-"
#define NAME_LENGTH_MAX 64

const char *const pinfold_severity_names[] = { "low", "medium", "high", "critical", NULL };
const char *const pinfold_response_names[] = { "alert", "cut-network", "freeze", "kill", NULL };
const char *const pinfold_trait_names[] = { "none", "target", "area", "host", "domain", NULL };

struct parser {
	const struct pinfold_facts *facts;
	size_t *cost;
	struct pinfold_error *err;
};

static int find_word(struct parser *parser, const char *const *words, const char *word)
{
	for (int i = 0; words[i]; i++)
		if (!strcmp(words[i], word))
			return i;
	return pinfold_error_set(parser->err, "unknown word '%.80s'", word);
}

static int add_cost(struct parser *parser, size_t cost)
{
	*parser->cost += cost;
	if (*parser->cost <= PINFOLD_DETECTIONS_COST_MAX)
		return 0;
	return pinfold_error_set(parser->err,
				 "detections may have %d conditions and patterns in all",
				 PINFOLD_DETECTIONS_COST_MAX);
}

static int parse_condition(struct parser *parser, struct pinfold_condition *condition, json_t *json)
{
	json_t *values, *value;
	const char *key;
	size_t i;

	if (!json_object_size(json))
		return pinfold_error_set(parser->err, "a condition is empty");
	json_object_foreach(json, key, values) {
		int test = find_word(parser, pinfold_test_names, key);

		if (test < 0)
			return -1;
		if (!json_array_size(values))
			return pinfold_error_set(parser->err, "'%s' has no value", key);
		json_array_foreach(values, i, value) {
			size_t before = condition->cost;

			if (pinfold_condition_add(condition, test, json_string_value(value) ?: "",
						  parser->facts, parser->err) ||
			    add_cost(parser, condition->cost - before))
				return -1;
		}
	}
	return add_cost(parser, 1);
}

static int parse_conditions(struct parser *parser, struct pinfold_conditions *conditions,
			    json_t *list)
{
	json_t *json;
	size_t i;

	json_array_foreach(list, i, json)
		if (parse_condition(parser, pinfold_append(conditions->at, conditions->count),
				    json))
			return -1;
	return 0;
}

static int parse_step(struct parser *parser, struct pinfold_step *step, json_t *json, bool lineage)
{
	const char *distinct_name = "none", *same_name = "none";
	json_t *match = NULL, *except = NULL;
	json_int_t count = 1;
	json_error_t error;
	int distinct, same;

	if (json_unpack_ex(json, &error, JSON_STRICT, "{s?o, s?o, s?I, s?s, s?s}", "match", &match,
			   "except", &except, "count", &count, "distinct", &distinct_name, "same",
			   &same_name))
		return pinfold_error_set(parser->err, "%s", error.text);
	if (!json_array_size(match))
		return pinfold_error_set(parser->err, "a step needs a 'match'");
	if (count < 1 || count > PINFOLD_STEP_COUNT_MAX)
		return pinfold_error_set(parser->err, "a count is from 1 to %d",
					 PINFOLD_STEP_COUNT_MAX);
	distinct = find_word(parser, pinfold_trait_names, distinct_name);
	same = find_word(parser, pinfold_trait_names, same_name);
	if (distinct < 0 || same < 0)
		return -1;
	if (count == 1 && (distinct || same))
		return pinfold_error_set(parser->err, "'distinct' and 'same' need a count above 1");
	if (count > 1 && lineage)
		return pinfold_error_set(parser->err, "the steps of a lineage take no count");
	step->count = count;
	step->distinct = distinct;
	step->same = same;
	return parse_conditions(parser, &step->match, match) ?:
		       parse_conditions(parser, &step->except, except);
}

static int check_texts(const char *name, const char *reason, struct pinfold_error *err)
{
	if (!*name || !pinfold_text_consists_of(name, NAME_BYTES) || strlen(name) > NAME_LENGTH_MAX)
		return pinfold_error_set(err, "a name is 1 to %d letters, digits and \"._-\"",
					 NAME_LENGTH_MAX);
	if (!*reason || strlen(reason) > PINFOLD_REASON_MAX)
		return pinfold_error_set(err, "a reason has 1 to %d bytes", PINFOLD_REASON_MAX);
	return 0;
}

int pinfold_detection_parse(struct pinfold_detection *detection, json_t *json,
			    const struct pinfold_facts *facts, size_t *cost,
			    struct pinfold_error *err)
{
	const char *name, *reason, *severity_name, *response_name;
	struct parser parser = { facts, cost, err };
	int severity, response, lineage = 0;
	json_t *steps, *step;
	json_error_t error;
	json_int_t within;
	size_t i;

	if (json_unpack_ex(json, &error, JSON_STRICT, "{ss, ss, ss, ss, sI, s?b, so}", "name",
			   &name, "reason", &reason, "severity", &severity_name, "response",
			   &response_name, "within", &within, "lineage", &lineage, "steps", &steps))
		return pinfold_error_set(err, "%s", error.text);
	severity = find_word(&parser, pinfold_severity_names, severity_name);
	response = find_word(&parser, pinfold_response_names, response_name);
	if (severity < 0 || response < 0 || check_texts(name, reason, err))
		return -1;
	if (within < 1 || within > PINFOLD_WITHIN_MAX)
		return pinfold_error_set(err, "'within' is from 1s to 24h");
	if (!json_array_size(steps) || json_array_size(steps) > PINFOLD_STEPS_MAX)
		return pinfold_error_set(err, "a detection has 1 to %d steps", PINFOLD_STEPS_MAX);

	*detection = (struct pinfold_detection){
		.name = pinfold_strdup(name),
		.reason = pinfold_strdup(reason),
		.severity = pinfold_severity_names[severity],
		.response = response,
		.within = within * PINFOLD_NS_PER_SECOND,
		.lineage = lineage,
		.step_count = json_array_size(steps),
	};
	json_array_foreach(steps, i, step)
		if (parse_step(&parser, &detection->steps[i], step, lineage))
			return pinfold_error_set(err, "step %zu: %s", i + 1, err->text);
	return 0;
}

static void release_conditions(struct pinfold_conditions *conditions)
{
	for (size_t i = 0; i < conditions->count; i++)
		pinfold_condition_release(&conditions->at[i]);
	free(conditions->at);
}

void pinfold_detection_release(struct pinfold_detection *detection)
{
	for (size_t i = 0; i < detection->step_count; i++) {
		release_conditions(&detection->steps[i].match);
		release_conditions(&detection->steps[i].except);
	}
	free(detection->name);
	free(detection->reason);
}

static bool any_holds(const struct pinfold_conditions *conditions,
		      const struct pinfold_observation *seen)
{
	for (size_t i = 0; i < conditions->count; i++)
		if (pinfold_condition_holds(&conditions->at[i], seen))
			return true;
	return false;
}

bool pinfold_step_matches(const struct pinfold_step *step, const struct pinfold_observation *seen)
{
	return any_holds(&step->match, seen) && !any_holds(&step->except, seen);
}
