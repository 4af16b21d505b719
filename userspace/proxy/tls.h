/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one thing that the proxy reads of TLS: the server name in the ClientHello. */
#ifndef PINFOLD_PROXY_TLS_H
#define PINFOLD_PROXY_TLS_H

#include <stdbool.h>

#include "http/parse.h"

struct pinfold_tls_hello {
	size_t name_length; /* 0 if it names no server */
	char name[255];
};

/* Whether a TLS record could begin so. */
bool pinfold_tls_may_start(const char *data, size_t length);

/* Reads the records that hold the ClientHello, however it is split among them. */
int pinfold_tls_parse_hello(const char *data, size_t length, struct pinfold_tls_hello *hello);

#endif
