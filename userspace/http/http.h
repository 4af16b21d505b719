/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * HTTP/1 heads and chunk sizes. libevent's HTTP layer owns its connection, buffers whole bodies
 * and forgives ambiguous framing; a filter must do none of these.
 */
#ifndef PINFOLD_HTTP_HTTP_H
#define PINFOLD_HTTP_HTTP_H

#include <stdbool.h>
#include <stdint.h>

#include "http/parse.h"

#define PINFOLD_HTTP_PORT 80

struct pinfold_http_request {
	struct pinfold_span method;
	struct pinfold_span authority; /* of the request line; empty if that has only a path */
	struct pinfold_span path; /* with the query */
	struct pinfold_span version;
	struct pinfold_span fields;
	struct pinfold_span host; /* the Host field; NULL if there is none */
	uint64_t body; /* its length, unless chunked */
	bool connect;
	bool framed; /* it gives a length, or is chunked */
	bool chunked;
	bool upgrade;
};

struct pinfold_http_response {
	struct pinfold_span line;
	struct pinfold_span fields;
	int status;
};

struct pinfold_http_field {
	struct pinfold_span line, name, value;
};

bool pinfold_http_is_token(char c);

/* Takes the first of the @fields of a head that was parsed. False once there are none. */
bool pinfold_http_next_field(struct pinfold_span *fields, struct pinfold_http_field *field);
/* False unless at most one field frames the body, and in a way that all parsers read alike. */
bool pinfold_http_read_framing(struct pinfold_span fields, bool *framed, bool *chunked,
			       uint64_t *length);

/* An HTTP request that two servers could frame or route differently is PINFOLD_PARSE_BAD. */
int pinfold_http_parse_request(const char *data, size_t length,
			       struct pinfold_http_request *request);
int pinfold_http_parse_response(const char *data, size_t length,
				struct pinfold_http_response *response);
/* The line before a chunk's data. */
int pinfold_http_parse_chunk(const char *data, size_t length, uint64_t *size);
/* The line break after it. */
int pinfold_http_parse_chunk_end(const char *data, size_t length);
/* The fields after the last chunk, and the empty line. */
int pinfold_http_parse_trailer(const char *data, size_t length);

/*
 * Writes an HTTP request that closes its connection. @credentials is NULL for an origin server;
 * for another proxy it is the header line that logs in there, or "".
 */
void pinfold_http_write_request(struct evbuffer *out, const struct pinfold_http_request *request,
				const char *credentials);
/* Writes a final response that closes its connection. */
void pinfold_http_write_response(struct evbuffer *out,
				 const struct pinfold_http_response *response);
/* A response of our own. Many clients show only its first line, so that holds @text too. */
void pinfold_http_write_error(struct evbuffer *out, int status, const char *text);

#endif
