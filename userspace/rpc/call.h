/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Requests that wait for their reply, for a process with nothing else to do meanwhile. */
#ifndef PINFOLD_RPC_CALL_H
#define PINFOLD_RPC_CALL_H

#include <sys/socket.h>
#include <sys/un.h>

#include "rpc/stream.h"

/* Returns the size of @address. A @name that begins with "@" is abstract, and any other a path. */
socklen_t pinfold_rpc_address(struct sockaddr_un *address, const char *name);

/* The user who connected the other end of @fd, or listens there. (uid_t)-1 on failure. */
uid_t pinfold_rpc_user(int fd);

/* Returns a socket on which each wait lasts @seconds at most (0: no limit), or -1 with errno. */
int pinfold_rpc_connect(const char *name, unsigned int seconds);

/*
 * Sends @request on the blocking @stream and waits for one message. It fails with
 * ECONNRESET if the other end goes without a whole reply, and EAGAIN if time runs out.
 */
int pinfold_rpc_call(struct pinfold_stream *stream, const struct pinfold_message *request,
		     struct pinfold_message *reply, struct pinfold_error *err);
/* Likewise, but shuts down the sending side first, so the other end sees the end of its input. */
int pinfold_rpc_call_last(struct pinfold_stream *stream, const struct pinfold_message *request,
			  struct pinfold_message *reply, struct pinfold_error *err);

/* Returns a new reference to the result in a reply's @header, or NULL with its error. */
json_t *pinfold_rpc_result(const json_t *header, struct pinfold_error *err);

#endif
