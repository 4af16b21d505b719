/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The second phase of a session: the verdict, the lookup, the connect and any upstream proxy. */
#ifndef PINFOLD_PROXY_ROUTE_H
#define PINFOLD_PROXY_ROUTE_H

#include "proxy/session.h"

/* Asks the owner for a verdict on the session's target. */
void pinfold_route_start(struct pinfold_session *session);
/* Goes on with that verdict. */
void pinfold_route_answer(struct pinfold_session *session, const struct pinfold_ruling *ruling);

#endif
