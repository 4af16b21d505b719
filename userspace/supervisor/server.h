/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The abstract socket on which a run takes requests from its user and from root. A connection
 * carries one request and its reply. Every label's table hides the socket, in every mode.
 */
#ifndef PINFOLD_SUPERVISOR_SERVER_H
#define PINFOLD_SUPERVISOR_SERVER_H

#include "rpc/stream.h"
#include "util/places.h"

/* The socket's name begins with this, so that a client can tell a run of another version. */
#define PINFOLD_SERVER_PREFIX PINFOLD_SUPERVISOR_SOCKETS "/v2/"
#define PINFOLD_SERVER_DATA_MAX (64 << 10)

struct event_base;
struct pinfold_server;

/* Returns a new result, or NULL with @err. */
typedef json_t *pinfold_server_fn(const struct pinfold_message *request, void *data,
				  struct pinfold_error *err);

/* Clients can connect at once, but aren't served until @loop runs. */
struct pinfold_server *pinfold_server_start(struct event_base *loop, pinfold_server_fn *serve,
					    void *data, struct pinfold_error *err);
void pinfold_server_free(struct pinfold_server *server);

PINFOLD_DEFINE_CLEANUP(struct pinfold_server *, pinfold_server_free)

/* The socket's name, with its "@". */
const char *pinfold_server_name(const struct pinfold_server *server);

#endif
