/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PINFOLD_LOADER_CALL_H
#define PINFOLD_LOADER_CALL_H

#include "control/request.h"
#include "loader/owner.h"
#include "loader/process.h"

/* A client's connection. Whatever handles its request returns the result, or NULL. */
struct pinfold_call {
	STAILQ_ENTRY(pinfold_call) link;
	struct pinfold_stream stream;
	struct pinfold_owner *user;
	struct pinfold_process caller;
	struct pinfold_request request;
	struct pinfold_message message, reply;
};

/* A reply's header. An error that quotes a client may have been cut off within a character. */
static inline json_t *pinfold_call_outcome(json_t *result, const struct pinfold_error *err)
{
	if (result)
		return json_pack("{so}", "result", result);
	return json_pack("{so? si}", "error", json_string(err->text), "code", err->code);
}

#endif
