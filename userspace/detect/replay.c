// SPDX-License-Identifier: GPL-2.0-or-later
#include "detect/replay.h"

#include "detect/read.h"
#include "util/alloc.h"

struct replayed {
	const struct pinfold_replay *replay;
	struct pinfold_entry entry;
};

static void on_alert(json_t *fields, enum pinfold_response response __maybe_unused, void *data)
{
	struct pinfold_buffer scratch __buffer = {}, line __buffer = {};
	const struct replayed *replayed = data;
	json_auto_t *record = NULL;
	struct pinfold_entry alert;

	pinfold_entry_from_json(&alert, fields, &scratch);
	alert.label = replayed->entry.label;
	alert.seq = replayed->entry.seq;
	alert.time = replayed->entry.time;
	pinfold_entry_write(&alert, &line);
	line.length--;
	record = pinfold_must(json_loads(pinfold_buffer_text(&line), 0, NULL));
	replayed->replay->show(record, line.data, replayed->replay->data);
}

static int begin(struct pinfold_replay *replay, const struct pinfold_entry *first,
		 struct pinfold_error *err)
{
	json_auto_t *start = json_copy(first->json);

	if (first->op != PINFOLD_OP_START)
		pinfold_warn(
			"the log lacks its \"start\" record, so its home, workspace and model are unknown");
	pinfold_replay_release(replay);
	if (pinfold_detections_read(start, replay->user_dir, err))
		return -1;
	replay->detector = pinfold_detector_new(json_object_get(start, "detections"), start, err);
	return replay->detector ? 0 : -1;
}

int pinfold_replay_feed(struct pinfold_replay *replay, json_t *record, struct pinfold_error *err)
{
	struct pinfold_buffer scratch __buffer = {};
	struct replayed replayed = { .replay = replay };

	pinfold_entry_from_json(&replayed.entry, record, &scratch);
	if ((!replay->detector || replayed.entry.op == PINFOLD_OP_START) &&
	    begin(replay, &replayed.entry, err))
		return -1;
	pinfold_detector_feed(replay->detector, &replayed.entry, on_alert, &replayed);
	return 0;
}

void pinfold_replay_release(struct pinfold_replay *replay)
{
	pinfold_detector_free(pinfold_take(replay->detector));
}
