/* SPDX-License-Identifier: GPL-2.0-or-later */
/* SOCKS5 (RFC 1928), as a server and as the client of an upstream proxy. */
#ifndef PINFOLD_PROXY_SOCKS_H
#define PINFOLD_PROXY_SOCKS_H

#include <stdbool.h>
#include <stdint.h>

#include "http/parse.h"

#define PINFOLD_SOCKS_VERSION 5
#define PINFOLD_SOCKS_CONNECT 1

enum pinfold_socks_method {
	PINFOLD_SOCKS_OPEN = 0,
	PINFOLD_SOCKS_PASSWORD = 2,
	PINFOLD_SOCKS_NO_METHOD = 0xff,
};

enum pinfold_socks_reply {
	PINFOLD_SOCKS_GRANTED = 0,
	PINFOLD_SOCKS_FAILED = 1,
	PINFOLD_SOCKS_FORBIDDEN = 2,
	PINFOLD_SOCKS_UNREACHABLE = 4,
	PINFOLD_SOCKS_UNSUPPORTED = 7,
};

/* A SOCKS request and its reply have the same layout. */
struct pinfold_socks_message {
	uint8_t code; /* the command, or the reply */
	uint16_t port;
	char host[256]; /* a name as it was sent, or an address as text */
};

/* @open tells whether the client can do without logging in. */
int pinfold_socks_parse_greeting(const char *data, size_t length, bool *open);
int pinfold_socks_parse_message(const char *data, size_t length,
				struct pinfold_socks_message *message);

/* @host is a name of up to 255 bytes, or an address without brackets. */
void pinfold_socks_write_message(struct evbuffer *out, uint8_t code, const char *host,
				 uint16_t port);

#endif
