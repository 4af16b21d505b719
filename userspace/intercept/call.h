/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One HTTP request to a credential's host: the verdict on it, and what is sent on or back. */
#ifndef PINFOLD_INTERCEPT_CALL_H
#define PINFOLD_INTERCEPT_CALL_H

#include "credentials/limits.h"
#include "http/body.h"
#include "intercept/push.h"
#include "intercept/renewal.h"
#include "intercept/vault.h"

/* The server that a connection leads to. */
struct pinfold_origin {
	struct pinfold_vault *vault;
	const struct pinfold_host *host;
	uint16_t port;
};

/* What a verdict is waiting for. */
enum pinfold_wait {
	PINFOLD_WAIT_NOTHING, /* it is allowed, unless there is a refusal */
	PINFOLD_WAIT_BODY,
	PINFOLD_WAIT_ANCESTRY, /* of the commands in @doubtful */
	PINFOLD_WAIT_LOCK,
};

struct pinfold_http_call {
	const struct pinfold_origin *origin;
	struct pinfold_http_request head;
	struct pinfold_request_path path;
	char *method;
	struct pinfold_body body;
	struct evbuffer *content; /* what has been read of the body, and not sent on */
	struct pinfold_refusal refusal;
	bool expects_continue, closes, is_websocket;

	json_t *credential; /* the one whose rules decide, or NULL */
	enum pinfold_call_kind kind;
	struct pinfold_scrubber scrubber;
	struct pinfold_push push;
	json_t *doubtful;
	json_t *graphql_keys;
	struct pinfold_renewal renewal;

	/* private */
	char *text, *type, *encoding;
	json_t *candidates;
	json_t *renewable; /* those of them whose login it may be renewing */
	struct evbuffer *fields;
	bool checks_tools, wants_json;
};

/* Judges the head, which is all of @text. One that is malformed gives a refusal too. */
struct pinfold_http_call *pinfold_http_call_new(const struct pinfold_origin *origin,
						struct pinfold_span text);
void pinfold_http_call_free(struct pinfold_http_call *call);

/* Call it whenever @content has grown, and again later after PINFOLD_WAIT_LOCK. */
enum pinfold_wait pinfold_http_call_judge(struct pinfold_http_call *call);
/* @answers tells of each doubtful command whether it is a fast-forward. */
void pinfold_http_call_settle(struct pinfold_http_call *call, const json_t *answers);

/* Adds the present secrets of the server's credentials to the scrubber. */
void pinfold_http_call_note_secrets(struct pinfold_http_call *call);
/* What the vault knows this call's repository by. The caller frees it. */
char *pinfold_http_call_place(const struct pinfold_http_call *call);

void pinfold_http_call_write_head(const struct pinfold_http_call *call, struct evbuffer *out);
/* Writes the refusal as a response, in a form that the client shows. */
void pinfold_http_call_write_refusal(const struct pinfold_http_call *call, struct evbuffer *out);

#endif
