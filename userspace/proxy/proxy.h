/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The server through which a label reaches hosts by name: HTTP CONNECT, plain HTTP and SOCKS5 on
 * one loopback port. Each connection is a session, which passes through greet.c (which host does
 * the client want?), route.c (judge that, and connect) and tunnel.c (carry the bytes).
 * For a host that has a credential, credential_host.c takes the place of the last.
 */
#ifndef PINFOLD_PROXY_PROXY_H
#define PINFOLD_PROXY_PROXY_H

#include "proxy/config.h"

struct event_base;
struct pinfold_proxy;

/*
 * Takes over @listener, also on failure. What @config points to must outlive the proxy.
 * Ignores SIGPIPE and raises the limit on descriptors, for the whole process.
 */
struct pinfold_proxy *pinfold_proxy_start(struct event_base *base, int listener,
					  const struct pinfold_proxy_config *config,
					  struct pinfold_error *err);
/* Ends every connection. Attempts that are still waiting must not be answered after this. */
void pinfold_proxy_free(struct pinfold_proxy *proxy);

void pinfold_proxy_answer(struct pinfold_proxy_attempt *attempt,
			  const struct pinfold_ruling *ruling);

/* @answers has a boolean for each command of the question @id, whose client may have gone. */
void pinfold_proxy_settle(struct pinfold_proxy *proxy, uint64_t id, const json_t *answers);

/* After a change of policy: calls revoked() for every open connection, idle ones too. */
void pinfold_proxy_review(struct pinfold_proxy *proxy);

#endif
