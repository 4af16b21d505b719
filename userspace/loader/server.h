/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The control socket. */
#ifndef PINFOLD_LOADER_SERVER_H
#define PINFOLD_LOADER_SERVER_H

#include "util/error.h"

/* The @listener doesn't block. */
int pinfold_server_listen(int *listener, struct pinfold_error *err);

/* Hands a waiting connection, if there is one, to its user's threads. */
void pinfold_server_accept(int listener);

#endif
