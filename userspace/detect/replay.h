/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs the current detections over stored records. No response is carried out. */
#ifndef PINFOLD_DETECT_REPLAY_H
#define PINFOLD_DETECT_REPLAY_H

#include "detect/detector.h"

struct pinfold_replay {
	const char *user_dir;
	/* Called for each alert, which has the time and seq of the record that raised it. */
	void (*show)(json_t *record, const char *line, void *data);
	void *data;
	struct pinfold_detector *detector; /* starts out NULL */
};

/* A "start" record resets the state, so a file may hold several logs. */
int pinfold_replay_feed(struct pinfold_replay *replay, json_t *record, struct pinfold_error *err);
void pinfold_replay_release(struct pinfold_replay *replay);

#define __replay __cleanup(pinfold_replay_release)

#endif
