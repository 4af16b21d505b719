/* SPDX-License-Identifier: GPL-2.0-only */
/* Connects to the first of several addresses that answers, without waiting out a dead one. */
#ifndef PINFOLD_PROXY_DIAL_H
#define PINFOLD_PROXY_DIAL_H

#include <stdint.h>

#include "proxy/resolve.h"

struct pinfold_dial;

/* @fd is a connected socket, now the callee's, or -errno. The dial is over once this is called. */
typedef void pinfold_dial_fn(void *arg, int fd);

/* @done is called from the event loop. */
struct pinfold_dial *pinfold_dial_start(struct event_base *base,
					const struct pinfold_addresses *addresses, uint16_t port,
					pinfold_dial_fn *done, void *arg);
void pinfold_dial_cancel(struct pinfold_dial *dial);

/* For a socket of the proxy: no delay of its own, and it notices a peer that has vanished. */
void pinfold_dial_tune(int fd);

#endif
