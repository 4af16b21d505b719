/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The HTTP on one connection to a credential's host, as plain bytes in buffers. Requests take turns:
 * each is judged by itself, and none is read before the response to the last one is complete.
 */
#ifndef PINFOLD_INTERCEPT_EXCHANGE_H
#define PINFOLD_INTERCEPT_EXCHANGE_H

#include "intercept/response.h"

enum pinfold_stage {
	PINFOLD_STAGE_IDLE,
	PINFOLD_STAGE_JUDGING,
	PINFOLD_STAGE_ASKING,
	PINFOLD_STAGE_SENDING, /* it was allowed, and lasts until its response is complete */
	PINFOLD_STAGE_DRAINING, /* it was refused, and a client reads nothing until it has sent all */
	PINFOLD_STAGE_WEBSOCKET,
	PINFOLD_STAGE_CLOSING, /* the connection ends once @to_client has been sent */
};

struct pinfold_exchange_ops {
	/* @fields are those of a "request" record, but for its target. */
	void (*record)(void *owner, json_t *fields, bool allowed);
	/* Asks which of a push's @commands are fast-forwards. See pinfold_exchange_answer(). */
	void (*ask)(void *owner, json_t *commands);
	/* Asks for another step in a moment, although no buffer may have changed. */
	void (*retry)(void *owner);
};

/* The fields from @stage on start out zeroed. */
struct pinfold_exchange {
	struct pinfold_origin origin;
	const struct pinfold_exchange_ops *ops;
	void *owner;
	struct evbuffer *from_client, *to_server, *from_server, *to_client;

	enum pinfold_stage stage;
	bool server_ended; /* for the owner to set */

	/* private */
	struct pinfold_http_call *call;
	struct pinfold_response response;
	size_t gathered;
	bool is_renewing;
};

/* Does all that the buffers allow. */
void pinfold_exchange_step(struct pinfold_exchange *exchange);

/* @answers has a boolean for each command. A step must follow. */
void pinfold_exchange_answer(struct pinfold_exchange *exchange, const json_t *answers);

/* Whether a refresh token is on its way, so that the response must be read even with no client. */
static inline bool pinfold_exchange_is_renewing(const struct pinfold_exchange *exchange)
{
	return exchange->is_renewing;
}

void pinfold_exchange_clear(struct pinfold_exchange *exchange);

#endif
