/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The abstract socket on which a run takes requests from its user and from root. A connection
 * carries one request and its reply. Every label's table hides the socket, in every mode.
 */
#ifndef PINFOLD_SUPERVISOR_REQUEST_SOCKET_H
#define PINFOLD_SUPERVISOR_REQUEST_SOCKET_H

#include "rpc/stream.h"
#include "util/places.h"

/* The socket's name begins with this, so that a client can tell a run of another version. */
#define PINFOLD_REQUEST_SOCKET_PREFIX PINFOLD_SUPERVISOR_SOCKETS "/v2/"
#define PINFOLD_REQUEST_SOCKET_DATA_MAX (64 << 10)

struct event_base;
struct pinfold_request_socket;

/* Returns a new result, or NULL with @err. */
typedef json_t *(*pinfold_request_socket_fn)(const struct pinfold_message *request, void *data,
					     struct pinfold_error *err);

/* Clients can connect at once, but aren't served until @loop runs. */
struct pinfold_request_socket *pinfold_request_socket_start(struct event_base *loop,
							    pinfold_request_socket_fn serve,
							    void *data, struct pinfold_error *err);
void pinfold_request_socket_free(struct pinfold_request_socket *server);

PINFOLD_DEFINE_CLEANUP(struct pinfold_request_socket *, pinfold_request_socket_free)

/* The socket's name, with its "@". */
const char *pinfold_request_socket_name(const struct pinfold_request_socket *server);

#endif
