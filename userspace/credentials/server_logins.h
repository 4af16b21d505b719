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

#endif
