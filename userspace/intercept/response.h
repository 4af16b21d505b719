/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Passes a server's response on as it comes, without any secret. */
#ifndef PINFOLD_INTERCEPT_RESPONSE_H
#define PINFOLD_INTERCEPT_RESPONSE_H

#include "intercept/call.h"

enum pinfold_progress {
	PINFOLD_PROGRESS_MORE,
	PINFOLD_PROGRESS_COMPLETE,
	PINFOLD_PROGRESS_UPGRADED, /* what follows is a WebSocket's frames */
	PINFOLD_PROGRESS_FAILED,
};

/* Starts out zeroed. */
struct pinfold_response {
	bool begun; /* the client has been sent some of it */
	bool closes; /* the connection ends with it */
	struct pinfold_error fault; /* may be set with PINFOLD_PROGRESS_COMPLETE too */

	/* private */
	struct evbuffer *head, *content, *copy;
	struct pinfold_body body;
};

/* Moves what it can from @in to @out. With @ended, the server will send no more. */
enum pinfold_progress pinfold_response_pass(struct pinfold_response *response,
					    struct pinfold_http_call *call, struct evbuffer *in,
					    bool ended, struct evbuffer *out);
void pinfold_response_clear(struct pinfold_response *response);

#endif
