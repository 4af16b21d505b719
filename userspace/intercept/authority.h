/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A certificate authority that is made for one run, and can vouch only for the names given to it. */
#ifndef PINFOLD_INTERCEPT_AUTHORITY_H
#define PINFOLD_INTERCEPT_AUTHORITY_H

#include <jansson.h>
#include <openssl/x509.h>
#include <stdbool.h>

/* Returns a new {names, certificate, key}: @names, and the other two in PEM. NULL on failure. */
json_t *pinfold_authority_make(json_t *names);

/* Whether @authority may vouch for @name. */
bool pinfold_authority_covers(const json_t *authority, const char *name);

/* Returns a new certificate for a server called @name, which has @key. NULL on failure. */
X509 *pinfold_authority_issue(const json_t *authority, const char *name, EVP_PKEY *key);

EVP_PKEY *pinfold_authority_make_key(void);

#endif
