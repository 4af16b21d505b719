/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_LOADER_CALL_H
#define PINFOLD_LOADER_CALL_H

#include "loader/label.h"

/* A client's connection. Whatever handles its request returns the result, or NULL. */
struct pinfold_call {
	STAILQ_ENTRY(pinfold_call) link;
	struct pinfold_stream stream;
	struct pinfold_owner *user;
	struct pinfold_process caller;
	struct pinfold_request request;
	struct pinfold_message message, reply;
	/* If @label_id is set, the reply is held back until that label's log has caught up. */
	struct pinfold_wait {
		uint64_t label_id, seq, began;
	} wait;
};

/* A reply's header. An error that quotes a client may have been cut off within a character. */
static inline json_t *pinfold_call_outcome(json_t *result, const struct pinfold_error *err)
{
	if (result)
		return json_pack("{so}", "result", result);
	return json_pack("{so? si}", "error", json_string(err->text), "code", err->code);
}

#endif
