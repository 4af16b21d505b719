/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A "login" with a "server" stands for many: an agent's logins to its MCP servers. */
#ifndef PINFOLD_CREDENTIALS_SERVER_LOGINS_H
#define PINFOLD_CREDENTIALS_SERVER_LOGINS_H

#include <jansson.h>

/*
 * Appends to @logins those in @content that @login stands for and the proxy can hold. Each has its
 * own key paths, its server's "url", and the "hosts" and "folders" of that server and then of its
 * issuer. A @login with no "server" stands for itself.
 */
void pinfold_server_logins_add(json_t *logins, json_t *login, json_t *content);

/*
 * One host may serve several people, each beneath a path. Returns that of @url, which must parse. A
 * last segment that only names the protocol or its version is left off.
 */
char *pinfold_server_logins_folder(const char *url);

#endif
