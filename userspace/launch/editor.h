/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An editor that starts an agent offers to act for it, and would do so outside the label. This
 * filter withdraws that offer, and answers such requests itself. Each message is a line of JSON.
 */
#ifndef PINFOLD_LAUNCH_EDITOR_H
#define PINFOLD_LAUNCH_EDITOR_H

#include <jansson.h>
#include <stdbool.h>

#include "util/error.h"

struct pinfold_editor_protocol {
	/* Returns whether it took an offer out of the editor's @message. */
	bool (*withdraw)(json_t *message);
	/* Returns whether the editor gets the agent's @message, which it may change. */
	bool (*admit)(json_t *message);
	/* Returns the new answer to a @message that wasn't admitted, or NULL if it takes none. */
	json_t *(*refuse)(const json_t *message, const char *why);
};

extern const struct pinfold_editor_protocol pinfold_editor_acp, pinfold_editor_stream_json;

/* Starts a process between the editor and this one's standard input and output. It ends with the output. */
int pinfold_editor_interpose(const struct pinfold_editor_protocol *spoken,
			     struct pinfold_error *err);

#endif
