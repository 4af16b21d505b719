/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The last phase of a session whose server has a credential: the proxy ends TLS, and reads HTTP. */
#ifndef PINFOLD_PROXY_CREDENTIAL_HOST_H
#define PINFOLD_PROXY_CREDENTIAL_HOST_H

#include "proxy/session.h"

bool pinfold_credential_host_is(const struct pinfold_session *session);

/* Refuses a session that would carry plain HTTP to such a server. Returns whether it did. */
bool pinfold_credential_host_refuse_plain(struct pinfold_session *session);

/* Takes the place of pinfold_tunnel_start(). */
void pinfold_credential_host_start(struct pinfold_session *session);

#endif
