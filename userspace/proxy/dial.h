/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Connects to the first of several addresses that answers, without waiting for a dead one. */
#ifndef PINFOLD_PROXY_DIAL_H
#define PINFOLD_PROXY_DIAL_H

#include <stdint.h>

#include "proxy/resolve.h"

struct pinfold_dial;

/* @fd is -errno, or a connected socket that the callee must close. The dial is already freed. */
typedef void pinfold_dial_fn(void *arg, int fd);

/* @done is called from the event loop. */
struct pinfold_dial *pinfold_dial_start(struct event_base *base,
					const struct pinfold_addresses *addresses, uint16_t port,
					pinfold_dial_fn *done, void *arg);
void pinfold_dial_cancel(struct pinfold_dial *dial);

#endif
