/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The proxy's TCP sockets. */
#ifndef PINFOLD_PROXY_TCP_H
#define PINFOLD_PROXY_TCP_H

#include <stdint.h>

#include "util/error.h"

/* Returns a non-blocking socket that listens on a free port of 127.0.0.1. */
int pinfold_tcp_listen(uint16_t *port, struct pinfold_error *err);

/* Turns Nagle's algorithm off, and keep-alives on. Accepted sockets inherit both. */
void pinfold_tcp_tune(int fd);

#endif
