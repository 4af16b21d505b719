/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The recorder's side of a label: its log, and the detections that run over its records. */
#ifndef PINFOLD_RECORDER_RECORDING_H
#define PINFOLD_RECORDER_RECORDING_H

#include <sys/queue.h>

#include "audit/writer.h"
#include "detect/detector.h"
#include "recorder/journal.h"
#include "util/strv.h"

struct pinfold_recording {
	LIST_ENTRY(pinfold_recording) link;
	uint64_t label_id;
	uint64_t due; /* when its next turn is, by pinfold_clock_ms() */
	bool stalled; /* its last turn failed */

	/* Set once it is open. */
	json_t *state; /* the loader's file "label" */
	json_t *about;
	const char *label_name;
	struct pinfold_strv secrets;
	struct pinfold_detector *detector;
	struct pinfold_writer writer;

	struct pinfold_journal journal;
	uint64_t next_unseen; /* the seq from which records are still to be observed */
	int64_t alert_number;
	uint32_t generation; /* of the latest record */
};

struct pinfold_recording *pinfold_recording_new(uint64_t label_id);
void pinfold_recording_free(struct pinfold_recording *recording);

/*
 * Unless that is done: fetches the label's description, sets up its detections, and
 * sets aside an earlier label's log. Then opens the log, unless that is open.
 */
int pinfold_recording_open(struct pinfold_recording *recording, struct pinfold_error *err);

/* Runs the detections over a record, and copies it to the journal; but only the first time. */
void pinfold_recording_observe(struct pinfold_recording *recording,
			       const struct pinfold_entry *entry);

#endif
