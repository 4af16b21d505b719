// SPDX-License-Identifier: GPL-2.0-only
/* The daemon takes detections from any user, and records from the agent: a list of both. */
#include "detect/detector.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void on_alert(json_t *fields, enum pinfold_response response __maybe_unused,
		     void *data __maybe_unused)
{
	if (json_dumpb(fields, NULL, 0, JSON_COMPACT) > PINFOLD_TEXT_MAX)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	json_auto_t *records = json_loadb((const char *)data, size, 0, NULL);
	json_t *start = json_array_get(records, 0), *record;
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_error err;
	struct pinfold_detector *detector __detector =
		pinfold_detector_new(json_object_get(start, "detections"), start, &err);
	size_t i;

	json_array_foreach(detector ? records : NULL, i, record) {
		struct pinfold_entry entry;

		pinfold_entry_from_json(&entry, record, &scratch);
		entry.seq = i;
		entry.time = entry.uid * 1000000000ULL;
		pinfold_detector_feed(detector, &entry, on_alert, NULL);
	}
	return 0;
}
