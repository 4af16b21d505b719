// SPDX-License-Identifier: GPL-2.0-only
#include "loader/watch.h"

#include "audit/log.h"
#include "detect/detector.h"
#include "util/alloc.h"

int pinfold_watch_start(struct pinfold_label *label, struct pinfold_error *err)
{
	label->detector = pinfold_detector_new(label->detections, label->about, err);
	return label->detector ? 0 : pinfold_error_code(err, EINVAL, "detections: %s", err->text);
}

static int recall(struct pinfold_label *label, struct pinfold_error *err)
{
	struct pinfold_log *log __log = pinfold_log_open_recent(label->writer.path, err);
	struct pinfold_buffer scratch __buffer = {};
	struct pinfold_entry entry;
	json_t *record;
	int more = -1;

	while (log && (more = pinfold_log_next(log, &record, err)) > 0) {
		pinfold_entry_from_json(&entry, record, &scratch);
		pinfold_detector_feed(label->detector, &entry, NULL, NULL);
	}
	return more;
}

void pinfold_watch_resume(struct pinfold_label *label)
{
	struct pinfold_error err;

	if (pinfold_watch_start(label, &err) || recall(label, &err))
		pinfold_warn("%s: %s", label->key, err.text);
}

static void on_alert(json_t *fields, enum pinfold_response response, void *data)
{
	static const enum pinfold_request_kind actions[] = {
		[PINFOLD_RESPONSE_CUT] = PINFOLD_REQUEST_CUT,
		[PINFOLD_RESPONSE_FREEZE] = PINFOLD_REQUEST_FREEZE,
		[PINFOLD_RESPONSE_KILL] = PINFOLD_REQUEST_KILL,
	};
	char *text __free = pinfold_must(json_dumps(fields, JSON_COMPACT));
	struct pinfold_label *label = data;
	struct pinfold_error err;

	/* As a denial, so that no flood of routine records leaves it without room in the queue. */
	if (pinfold_kernel_note(label->daemon->kernel, label->id, text, PINFOLD_VERDICT_DENY, &err))
		pinfold_warn("%s: %s: %s", label->key, text, err.text);
	if (response == PINFOLD_RESPONSE_ALERT || label->ending)
		return;
	if (pinfold_label_act(label, actions[response],
			      json_pack("{sO}", "reason", json_object_get(fields, "target")), &err))
		pinfold_warn("%s: %s", label->key, err.text);
}

void pinfold_watch_feed(struct pinfold_label *label, const struct pinfold_entry *entry)
{
	if (label->detector)
		pinfold_detector_feed(label->detector, entry, on_alert, label);
}
