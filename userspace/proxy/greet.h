/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The first phase of a session: reads which host the client wants, in HTTP or SOCKS5. */
#ifndef PINFOLD_PROXY_GREET_H
#define PINFOLD_PROXY_GREET_H

#include "proxy/session.h"

void pinfold_greet_start(struct pinfold_session *session);

#endif
