// SPDX-License-Identifier: GPL-2.0-or-later
#include "recorder/recording.h"

#include "audit/log.h"
#include "recorder/link.h"
#include "recorder/rulebooks.h"
#include "util/alloc.h"
#include "util/json.h"

struct pinfold_recording *pinfold_recording_new(uint64_t label_id)
{
	struct pinfold_recording *recording = pinfold_alloc(1, sizeof(*recording));

	recording->label_id = label_id;
	recording->writer.fd = -1;
	return recording;
}

static void forget_description(struct pinfold_recording *recording)
{
	pinfold_writer_clear(&recording->writer);
	pinfold_detector_free(pinfold_take(recording->detector));
	pinfold_strv_clear(&recording->secrets);
	json_decref(pinfold_take(recording->about));
	json_decref(pinfold_take(recording->state));
}

void pinfold_recording_free(struct pinfold_recording *recording)
{
	pinfold_rulebooks_forget(recording->label_id);
	forget_description(recording);
	free(recording);
}

/* Picks up the sequences that were under way when the last recorder stopped. */
static int recall(struct pinfold_recording *recording, struct pinfold_error *err)
{
	struct pinfold_log *log __log = pinfold_log_open_recent(recording->writer.path, err);
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry entry;
	json_t *record;
	int more = -1;

	while (log && (more = pinfold_log_next(log, &record, err)) > 0) {
		pinfold_entry_from_json(&entry, record, &scratch);
		pinfold_detector_feed(recording->detector, &entry, NULL, NULL);
	}
	return more;
}

static int take_settings(struct pinfold_recording *recording, struct pinfold_error *err)
{
	json_auto_t *settings = pinfold_link_file(recording->label_id, "settings", err);
	json_t *secret;
	size_t i;

	recording->about = pinfold_link_file(recording->label_id, "about", err);
	if (!settings || !recording->about)
		return -1;
	if (!json_is_object(recording->about))
		return pinfold_error_code(err, EINVAL, "a label's description must be an object");
	json_array_foreach(json_object_get(settings, "secrets"), i, secret)
		pinfold_strv_add(&recording->secrets, json_string_value(secret) ?: "");
	/* The detector borrows from the settings, so they are kept with the state. */
	json_object_set(recording->state, "settings", settings);
	recording->detector = pinfold_detector_new(json_object_get(settings, "detections"),
						   recording->about, err);
	return recording->detector ? 0 :
				     pinfold_error_code(err, EINVAL, "detections: %s", err->text);
}

/* What is wrong with a new label stops its launch. One that is running still gets its log. */
static int describe(struct pinfold_recording *recording, struct pinfold_error *err)
{
	recording->state = pinfold_link_file(recording->label_id, "label", err);
	if (!recording->state)
		return -1;
	recording->label_name = pinfold_json_string(recording->state, "name");
	pinfold_writer_init(&recording->writer, ".",
			    pinfold_json_integer(recording->state, "owner"), recording->label_name);
	if (json_is_true(json_object_get(recording->state, "fresh")))
		return take_settings(recording, err) ?:
			       pinfold_writer_make_way(&recording->writer, err);
	if (take_settings(recording, err))
		pinfold_warn("%s: %s", recording->label_name, err->text);
	return 0;
}

int pinfold_recording_open(struct pinfold_recording *recording, struct pinfold_error *err)
{
	if (recording->writer.fd >= 0)
		return 0;
	/* This comes first, since it confines the process before a client's bytes are read. */
	if (pinfold_link_enter_folder(err))
		return -1;
	if (!recording->state && describe(recording, err)) {
		forget_description(recording);
		return -1;
	}
	if (pinfold_writer_open(&recording->writer, err))
		return -1;
	if (recording->detector && recording->writer.begun && !recording->next_unseen) {
		if (recall(recording, err))
			pinfold_warn("%s: %s", recording->label_name, err->text);
		recording->next_unseen = recording->writer.seq + 1;
	}
	return 0;
}

static void on_alert(json_t *fields, enum pinfold_response response, void *data)
{
	static const char *const actions[] = {
		[PINFOLD_RESPONSE_ALERT] = NULL,
		[PINFOLD_RESPONSE_CUT] = "cut",
		[PINFOLD_RESPONSE_FREEZE] = "freeze",
		[PINFOLD_RESPONSE_KILL] = "kill",
	};
	json_auto_t *cause = json_pack("{sO}", "reason", json_object_get(fields, "target"));
	char *note __free = pinfold_must(json_dumps(fields, JSON_COMPACT));
	char *reason __free = pinfold_must(json_dumps(cause, JSON_COMPACT));
	struct pinfold_recording *recording = data;
	const struct pinfold_link_request request = { .name = "alert",
						      .label_id = recording->label_id,
						      .number = ++recording->alert_number,
						      .response = actions[response],
						      .strings = { note, reason } };
	struct pinfold_error err;

	if (pinfold_link_call(request, NULL, &err))
		pinfold_warn("%s: %s", recording->label_name, err.text);
}

void pinfold_recording_observe(struct pinfold_recording *recording,
			       const struct pinfold_entry *entry)
{
	if (entry->seq < recording->next_unseen)
		return;
	recording->next_unseen = entry->seq + 1;
	/* Any recorder gives a record's alerts the same numbers, so the loader can tell a repeat. */
	recording->alert_number = entry->seq * PINFOLD_DETECTIONS_MAX;
	if (recording->detector)
		pinfold_detector_feed(recording->detector, entry, on_alert, recording);
	pinfold_journal_feed(&recording->journal, recording->writer.owner, entry);
}
