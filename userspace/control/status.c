// SPDX-License-Identifier: GPL-2.0-or-later
#include "control/status.h"

#include "audit/files.h"
#include "control/transport.h"
#include "rules/policy.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/places.h"
#include "util/text.h"

static int by_id(const void *a, const void *b)
{
	json_int_t left = pinfold_json_integer(*(json_t *const *)a, "id");
	json_int_t right = pinfold_json_integer(*(json_t *const *)b, "id");

	return (left > right) - (left < right);
}

json_t *pinfold_status_list(const char *label_name, bool optional, struct pinfold_error *err)
{
	struct pinfold_message request = {
		.header = json_pack("{so*}", "label",
				    label_name ? pinfold_text_json(label_name) : NULL)
	};
	struct pinfold_buffer abouts __buffer = {};
	json_auto_t *result = pinfold_transport_call(PINFOLD_REQUEST_STATUS, optional, request,
						     &abouts, err);
	size_t count = json_array_size(result), at = 0;
	json_t **labels __free = pinfold_alloc(count, sizeof(json_t *));
	const char *text = pinfold_buffer_text(&abouts);
	json_t *list = result ? json_array() : NULL;

	for (size_t i = 0; i < count; i++) {
		labels[i] = json_array_get(result, i);
		json_object_set_new(labels[i], "about",
				    json_loads(text + at, 0, NULL) ?: json_object());
		at += strlen(text + at);
		at += at < abouts.length;
	}
	qsort(labels, count, sizeof(json_t *), by_id);
	for (size_t i = 0; i < count; i++)
		json_array_append(list, labels[i]);
	return list;
}

/* Another user's label, which the loader doesn't list, gives the same error as a missing one. */
json_t *pinfold_status_find(const char *label_name, bool optional, struct pinfold_error *err)
{
	const char *slash = label_name ? strchr(label_name, '/') : NULL;
	json_auto_t *list = pinfold_status_list(slash ? slash + 1 : label_name, optional, err);
	json_t *label, *own = NULL, *other = NULL;
	size_t i, others = 0;

	if (!list)
		return NULL;
	json_array_foreach(list, i, label) {
		uid_t owner = pinfold_json_integer(label, "owner");
		char *prefix __free = pinfold_format("%u/", owner);

		if (slash && !pinfold_text_starts(label_name, prefix))
			continue;
		if (owner == geteuid())
			own = label;
		else if (label_name && !others++)
			other = label;
	}
	if (own || others == 1)
		return json_incref(own ?: other);
	if (others)
		pinfold_error_code(err, ENOTUNIQ, "several users have a label '%s'; say UID/%s",
				   label_name, label_name);
	else if (label_name)
		pinfold_error_code(err, ENOENT,
				   "no label '%s' is running; 'pinfold status' lists them",
				   label_name);
	else
		pinfold_error_code(err, ENOENT, "you have no label running");
	return NULL;
}

static bool has(const json_t *label, const char *flag)
{
	return json_is_true(json_object_get(label, flag));
}

json_t *pinfold_status_present(json_t *label)
{
	static const char *const numbers[] = { "cgroup_id", "generation", "events", "bytes" };
	const char *name = pinfold_json_string(label, "name");
	json_int_t owner = pinfold_json_integer(label, "owner");
	json_int_t command = pinfold_json_integer(label, "command");
	json_int_t state = pinfold_json_integer(label, "state");
	json_t *stopped = json_object_get(label, "stopped");
	json_t *shown = json_pack("{ss sO sI ss}", "label", name, "id",
				  json_object_get(label, "id"), "uid", owner, "kind",
				  command ? "run" : "load");

	if (command)
		json_object_set_new(shown, "pid", json_integer(command));
	if (has(label, "supervised"))
		json_object_set(shown, "supervisor", json_object_get(label, "supervisor"));
	json_object_set(shown, "cgroup", json_object_get(label, "cgroup"));
	json_object_set_new(shown, "mode",
			    json_string(pinfold_mode_name(pinfold_json_integer(label, "mode"))));
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		json_object_set(shown, numbers[i], json_object_get(label, numbers[i]));
	json_object_set_new(shown, "tainted", json_boolean(state & PINFOLD_STATE_TAINTED));
	json_object_set_new(shown, "cut", json_boolean(state & PINFOLD_STATE_CUT));
	/* A stop uses the cgroup's freezer too, and doesn't count as a freeze. */
	json_object_set_new(shown, "frozen", json_boolean(has(stopped ?: label, "frozen")));
	json_object_set_new(shown, "stopped", json_boolean(stopped));
	json_object_set_new(shown, "ended",
			    json_boolean(has(label, "ending") || state & PINFOLD_STATE_ENDED));
	json_object_set_new(shown, "log",
			    json_sprintf(PINFOLD_LOG_DIR "/%lld/%s" PINFOLD_LOG_SUFFIX, owner,
					 name));
	json_object_set_new(shown, "started",
			    json_integer(pinfold_json_integer(label, "started") /
					 PINFOLD_NS_PER_SECOND));
	json_object_set(shown, "about", json_object_get(label, "about"));
	return shown;
}
