// SPDX-License-Identifier: GPL-2.0-or-later
#include "detect/read.h"

#include <limits.h>
#include <sys/stat.h>

#include "detect/detection.h"
#include "reader/document.h"
#include "reader/folders.h"
#include "reader/limits.h"
#include "rules/policy.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/file.h"
#include "util/json.h"

#define DEFAULT_WITHIN "10m"

/*
 * Files are read in this order. A later file may replace or lift a shipped detection, but not
 * one of the administrator's.
 */
enum origin {
	ORIGIN_SHIPPED,
	ORIGIN_ADMIN,
	ORIGIN_USER
};

struct reader {
	struct pinfold_document *document;
	enum origin origin;
	json_t *detections; /* by name */
	json_t *origins; /* likewise */
};

static const struct pinfold_facts no_facts;

/* Prefixes the current error with the file, line and column of @node. */
static int locate(struct pinfold_document *document, const yaml_node_t *node)
{
	return pinfold_document_fail(document, node, "%s", document->err->text);
}

static int read_values(struct pinfold_document *document, yaml_node_t *node, enum pinfold_test test,
		       json_t *condition)
{
	struct pinfold_nodes items __nodes = {};
	json_t *values = json_array();

	json_object_set_new(condition, pinfold_test_names[test], values);
	if (pinfold_document_items(document, node, &items))
		return -1;
	for (size_t i = 0; i < items.count; i++) {
		struct pinfold_condition trial __cleanup(pinfold_condition_release) = {};
		const char *text = pinfold_document_text(document, items.at[i]);

		if (!text)
			return -1;
		if (pinfold_condition_add(&trial, test, text, &no_facts, document->err))
			return locate(document, items.at[i]);
		json_array_append_new(values, json_string(text));
	}
	return 0;
}

static int read_condition(struct pinfold_document *document, yaml_node_t *node, json_t *condition)
{
	yaml_node_t *values[PINFOLD_TESTS];

	if (pinfold_document_fields(document, node, pinfold_test_names, values))
		return -1;
	for (int test = 0; test < PINFOLD_TESTS; test++)
		if (values[test] && read_values(document, values[test], test, condition))
			return -1;
	return 0;
}

/* Sets @key to a list of objects, each of which @read_item fills in. */
static int read_list(struct pinfold_document *document, yaml_node_t *node, json_t *to,
		     const char *key,
		     int (*read_item)(struct pinfold_document *, yaml_node_t *, json_t *))
{
	struct pinfold_nodes items __nodes = {};
	json_t *list = json_array();

	json_object_set_new(to, key, list);
	if (pinfold_document_items(document, node, &items))
		return -1;
	for (size_t i = 0; i < items.count; i++) {
		json_array_append_new(list, json_object());
		if (read_item(document, items.at[i], json_array_get(list, i)))
			return -1;
	}
	return 0;
}

static int read_word(struct pinfold_document *document, yaml_node_t *node, json_t *to,
		     const char *key, const char *const *words, int choice)
{
	if (pinfold_document_choice(document, node, words, &choice))
		return -1;
	return json_object_set_new(to, key, json_string(words[choice]));
}

static int read_text(struct pinfold_document *document, yaml_node_t *node, json_t *to,
		     const char *key)
{
	const char *text = node ? pinfold_document_text(document, node) : "";

	return text ? json_object_set_new(to, key, json_string(text)) : -1;
}

static int read_count(struct pinfold_document *document, yaml_node_t *node, json_t *to,
		      const char *key)
{
	const char *text = node ? pinfold_document_text(document, node) : "1";
	long count;
	char *end;

	if (!text)
		return -1;
	count = strtol(text, &end, 10);
	if (end == text || *end || count < 0 || count > INT_MAX)
		return pinfold_document_fail(document, node, "expected a whole number");
	return json_object_set_new(to, key, json_integer(count));
}

static int read_window(struct pinfold_document *document, yaml_node_t *node, json_t *to,
		       const char *key)
{
	const char *text = node ? pinfold_document_text(document, node) : DEFAULT_WITHIN;
	int seconds;

	if (!text)
		return -1;
	seconds = pinfold_duration_parse(text);
	if (seconds < 0)
		return pinfold_document_fail(document, node, "expected " PINFOLD_DURATION_HINT);
	return json_object_set_new(to, key, json_integer(seconds));
}

static int read_step(struct pinfold_document *document, yaml_node_t *node, json_t *step)
{
	enum {
		MATCH,
		EXCEPT,
		COUNT,
		DISTINCT,
		SAME,
		KEYS
	};
	static const char *const keys[] = { "match", "except", "count", "distinct", "same", NULL };
	yaml_node_t *at[KEYS];

	return pinfold_document_fields(document, node, keys, at) ||
	       read_list(document, at[MATCH], step, keys[MATCH], read_condition) ||
	       read_list(document, at[EXCEPT], step, keys[EXCEPT], read_condition) ||
	       read_count(document, at[COUNT], step, keys[COUNT]) ||
	       read_word(document, at[DISTINCT], step, keys[DISTINCT], pinfold_trait_names, 0) ||
	       read_word(document, at[SAME], step, keys[SAME], pinfold_trait_names, 0);
}

static int read_fields(struct pinfold_document *document, yaml_node_t *node, json_t *json)
{
	enum {
		NAME,
		REASON,
		SEVERITY,
		RESPONSE,
		WITHIN,
		LINEAGE,
		STEPS,
		KEYS
	};
	static const char *const keys[] = { "name",   "reason",	 "severity", "response",
					    "within", "lineage", "steps",    NULL };
	const int medium = 1;
	yaml_node_t *at[KEYS];
	bool lineage = false;

	return pinfold_document_fields(document, node, keys, at) ||
	       read_text(document, at[NAME], json, keys[NAME]) ||
	       read_text(document, at[REASON], json, keys[REASON]) ||
	       read_word(document, at[SEVERITY], json, keys[SEVERITY], pinfold_severity_names,
			 medium) ||
	       read_word(document, at[RESPONSE], json, keys[RESPONSE], pinfold_response_names,
			 PINFOLD_RESPONSE_ALERT) ||
	       read_window(document, at[WITHIN], json, keys[WITHIN]) ||
	       pinfold_document_boolean(document, at[LINEAGE], &lineage) ||
	       json_object_set_new(json, keys[LINEAGE], json_boolean(lineage)) ||
	       read_list(document, at[STEPS], json, keys[STEPS], read_step);
}

static int check_owner(struct reader *reader, const yaml_node_t *node, const char *name)
{
	json_t *origin = json_object_get(reader->origins, name);

	if (origin && json_integer_value(origin) == reader->origin)
		return pinfold_document_fail(reader->document, node, "'%s' is defined twice", name);
	if (origin && json_integer_value(origin) == ORIGIN_ADMIN)
		return pinfold_document_fail(reader->document, node,
					     "'%s' is the administrator's, and stays as it is",
					     name);
	return 0;
}

static int add_detection(struct reader *reader, yaml_node_t *node)
{
	struct pinfold_detection trial __cleanup(pinfold_detection_release) = {};
	struct pinfold_document *document = reader->document;
	json_auto_t *json = json_object();
	size_t cost = 0;

	if (read_fields(document, node, json))
		return -1;
	if (pinfold_detection_parse(&trial, json, &no_facts, &cost, document->err))
		return locate(document, node);
	if (check_owner(reader, node, trial.name))
		return -1;
	json_object_set_new(reader->origins, trial.name, json_integer(reader->origin));
	json_object_set(reader->detections, trial.name, json);
	if (json_object_size(reader->detections) <= PINFOLD_DETECTIONS_MAX)
		return 0;
	return pinfold_document_fail(document, node, "there may be %d detections in all",
				     PINFOLD_DETECTIONS_MAX);
}

static int lift_detection(struct reader *reader, yaml_node_t *node)
{
	const char *name = pinfold_document_text(reader->document, node);

	if (!name || check_owner(reader, node, name))
		return -1;
	if (!json_object_get(reader->origins, name))
		return pinfold_document_fail(reader->document, node,
					     "no detection is named '%.80s'", name);
	json_object_del(reader->detections, name);
	return 0;
}

static int read_each(struct reader *reader, yaml_node_t *node,
		     int (*read_item)(struct reader *, yaml_node_t *))
{
	struct pinfold_nodes items __nodes = {};

	if (pinfold_document_items(reader->document, node, &items))
		return -1;
	for (size_t i = 0; i < items.count; i++)
		if (read_item(reader, items.at[i]))
			return -1;
	return 0;
}

static int read_file(struct reader *reader, const char *path, struct pinfold_error *err)
{
	/* "terms" is only a place for YAML anchors. */
	enum {
		VERSION,
		TERMS,
		LIFT,
		DETECTIONS,
		KEYS
	};
	static const char *const keys[] = { "version", "terms", "lift", "detections", NULL };
	static const char *const versions[] = { "1", NULL };
	struct pinfold_document document __document = {};
	yaml_node_t *at[KEYS];
	size_t size;
	char *text __free = pinfold_file_read(AT_FDCWD, path, PINFOLD_POLICY_BYTES_MAX, &size);
	int version;

	if (!text)
		return pinfold_error_errno(err, "can't read %s", path);
	reader->document = &document;
	return pinfold_document_load(&document, path, text, size, err) ||
	       pinfold_document_fields(&document, pinfold_document_root(&document), keys, at) ||
	       pinfold_document_choice(&document, at[VERSION], versions, &version) ||
	       read_each(reader, at[LIFT], lift_detection) ||
	       read_each(reader, at[DETECTIONS], add_detection);
}

static int read_folder(struct reader *reader, const char *folder, struct pinfold_error *err)
{
	static const char *const names[] = { PINFOLD_DETECTIONS_FILES };

	for (size_t i = 0; folder && i < ARRAY_SIZE(names); i++) {
		char *path __free = pinfold_format("%s/%s", folder, names[i]);
		bool needed = reader->origin == ORIGIN_SHIPPED && !i;
		struct stat status;

		/* A dangling link is an error: someone meant there to be detections. */
		if (!needed && lstat(path, &status) && (errno == ENOENT || errno == ENOTDIR))
			continue;
		if (read_file(reader, path, err))
			return -1;
	}
	return 0;
}

int pinfold_detections_read(json_t *start, const char *user_dir, struct pinfold_error *err)
{
	const char *const folders[] = { PINFOLD_PRESET_DIR, PINFOLD_ADMIN_DIR, user_dir };
	const char *mode = pinfold_json_string(start, "mode");
	bool respond = json_is_true(json_object_get(start, "respond"));
	json_auto_t *detections = json_object(), *origins = json_object();
	struct reader reader = { .detections = detections, .origins = origins };
	json_t *list, *detection;
	const char *name;

	for (; reader.origin < ARRAY_SIZE(folders); reader.origin++)
		if (read_folder(&reader, folders[reader.origin], err))
			return -1;

	list = json_array();
	json_object_foreach(detections, name, detection) {
		bool shipped = pinfold_json_integer(origins, name) == ORIGIN_SHIPPED;

		if (!strcmp(mode, "monitor") || (shipped && !respond))
			json_object_set_new(detection, "response",
					    json_string(pinfold_response_names
								[PINFOLD_RESPONSE_ALERT]));
		json_array_append(list, detection);
	}
	return json_object_set_new(start, "detections", list);
}
