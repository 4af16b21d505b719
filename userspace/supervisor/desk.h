/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The socket on which a run takes requests from its user and root. Its abstract name
 * lies beneath PINFOLD_DESK_PREFIX, which every label's table hides in every mode.
 *
 * A connection carries one request, ended by a shutdown: words that each end in a NUL.
 *
 *	allow SECONDS|save KIND TARGET [KIND TARGET]...
 *	reload keep|reset
 *	list
 *	answer ID CHOICE
 *
 * The reply is a JSON object: {result}, or {error}.
 */
#ifndef PINFOLD_SUPERVISOR_DESK_H
#define PINFOLD_SUPERVISOR_DESK_H

#include <sys/un.h>

#include "launch/run.h"

#define PINFOLD_DESK_REQUEST_MAX (64 << 10)

struct pinfold_desk;

/* Nobody is served until the run's loop turns. */
struct pinfold_desk *pinfold_desk_open(struct pinfold_run *run, struct pinfold_error *err);
void pinfold_desk_close(struct pinfold_desk *desk);

/* With its "@". */
const char *pinfold_desk_name(const struct pinfold_desk *desk);

/* Returns the size of @address. */
unsigned int pinfold_desk_address(struct sockaddr_un *address, const char *name);

#endif
