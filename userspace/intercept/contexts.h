/* SPDX-License-Identifier: GPL-2.0-or-later */
/* OpenSSL's settings for both sides of the proxy. Each is made when it is first needed. */
#ifndef PINFOLD_INTERCEPT_CONTEXTS_H
#define PINFOLD_INTERCEPT_CONTEXTS_H

#include <jansson.h>
#include <openssl/ssl.h>

#include "util/strv.h"

/* Starts out zeroed. */
struct pinfold_tls_contexts {
	json_t *authorities; /* borrowed: an array of those from pinfold_authority_make() */

	/* private */
	struct pinfold_strv roots; /* in PEM */
	SSL_CTX *outward;
	EVP_PKEY *key;
	struct pinfold_tls_site *sites;
	size_t count;
};

/* Reads the files of the roots that servers are verified by, once. */
void pinfold_tls_contexts_read_roots(struct pinfold_tls_contexts *contexts, const json_t *paths);

/* These return a new connection, or NULL: one to the server @name, and one that stands in for it. */
SSL *pinfold_tls_contexts_to_server(struct pinfold_tls_contexts *contexts, const char *name);
SSL *pinfold_tls_contexts_to_client(struct pinfold_tls_contexts *contexts, const char *name);

void pinfold_tls_contexts_clear(struct pinfold_tls_contexts *contexts);

#endif
