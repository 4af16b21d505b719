/* SPDX-License-Identifier: GPL-2.0-only */
/* The control socket: takes in requests without waiting for any client, within bounds per user. */
#ifndef PINFOLD_LOADER_SERVER_H
#define PINFOLD_LOADER_SERVER_H

#include "control/request.h"
#include "loader/daemon.h"
#include "loader/process.h"

/* It lasts until it is answered, which happens exactly once, whatever the client does. */
struct pinfold_call {
	struct pinfold_daemon *daemon;
	uid_t uid;
	struct pinfold_process caller;
	struct pinfold_request request;
};

typedef void pinfold_call_handler(struct pinfold_call *call);

int pinfold_server_start(struct pinfold_daemon *daemon, pinfold_call_handler *handler,
			 struct pinfold_error *err);
void pinfold_server_stop(void);

/* Takes over @result. */
void pinfold_call_reply(struct pinfold_call *call, json_t *result);
void pinfold_call_fail(struct pinfold_call *call, const struct pinfold_error *err);

/* Returns 1 once the wait for the label @id is over, 0 until then, or -1. */
typedef int pinfold_call_condition(struct pinfold_daemon *daemon, uint64_t id,
				   struct pinfold_error *err);

/* Answers @call once @condition holds, or fails it when that has taken too long. */
void pinfold_call_wait(struct pinfold_call *call, pinfold_call_condition *condition, uint64_t id);

#endif
