/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The last phase of a session: relays bytes, and inspects those that the client sends. */
#ifndef PINFOLD_PROXY_TUNNEL_H
#define PINFOLD_PROXY_TUNNEL_H

#include "proxy/session.h"

void pinfold_tunnel_start(struct pinfold_session *session);
/* Records what the inspector found, and returns whether that has ended the session. */
bool pinfold_tunnel_report(struct pinfold_session *session, enum pinfold_finding finding);
/* Tells a client that asked for a tunnel that it has one. */
void pinfold_tunnel_grant(struct pinfold_session *session);

#endif
