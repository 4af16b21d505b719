/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Takes the framing off the body of a request or a response, and puts it on again. */
#ifndef PINFOLD_HTTP_BODY_H
#define PINFOLD_HTTP_BODY_H

#include "http/http.h"

enum pinfold_framing {
	PINFOLD_FRAMING_LENGTH,
	PINFOLD_FRAMING_CHUNKS,
	PINFOLD_FRAMING_CLOSE, /* it lasts as long as the connection */
};

/* Set @framing, and for a length @left. Zero the rest. */
struct pinfold_body {
	enum pinfold_framing framing;
	uint64_t left;
	enum {
		PINFOLD_BODY_SIZE,
		PINFOLD_BODY_CHUNK_END,
		PINFOLD_BODY_TRAILER
	} next;
	bool complete;
};

/* Sets @body for a response that has one. False if two clients could frame it differently. */
bool pinfold_body_of_response(struct pinfold_body *body,
			      const struct pinfold_http_response *response);

/* Moves the content that @in has so far to @out, and drops any trailer. False if it is malformed. */
bool pinfold_body_read(struct pinfold_body *body, struct evbuffer *in, struct evbuffer *out);

/* Moves @content to @out, framed as @body is. With @last, it ends the body. */
void pinfold_body_write(const struct pinfold_body *body, struct evbuffer *content, bool last,
			struct evbuffer *out);

#endif
