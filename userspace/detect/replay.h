/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs today's detections over stored records. Nothing is done in response. */
#ifndef PINFOLD_DETECT_REPLAY_H
#define PINFOLD_DETECT_REPLAY_H

#include "detect/detector.h"

struct pinfold_replay {
	const char *user_dir;
	/* Takes each alert, which has the time and the number of the record that set it off. */
	void (*show)(json_t *record, const char *line, void *data);
	void *data;
	struct pinfold_detector *detector; /* starts out NULL */
};

/* A "start" record begins afresh, so logs may follow one another. */
int pinfold_replay_feed(struct pinfold_replay *replay, json_t *record, struct pinfold_error *err);
void pinfold_replay_release(struct pinfold_replay *replay);

#define __replay __cleanup(pinfold_replay_release)

#endif
