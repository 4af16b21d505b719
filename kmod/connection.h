/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A label's Unix streams to the outside. No hook sees writes to them, so they are kept as
 * objects, to be shut down when the label is cut or tainted. Both need rcu_read_lock().
 */
#ifndef PINFOLD_CONNECTION_H
#define PINFOLD_CONNECTION_H

#include "object.h"

struct sock;

/* Takes a reference to @sk, and drops those to sockets that have been closed. */
int pinfold_connection_track(struct pinfold_objects *objects, struct sock *sk);
/* Shuts every connection down for writing. */
void pinfold_connection_shut_all(struct pinfold_objects *objects);

#endif
