/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Web addresses, as people write them in settings. */
#ifndef PINFOLD_RULES_URL_H
#define PINFOLD_RULES_URL_H

#include <event2/http.h>
#include <strings.h>

#include "rules/credentials.h"
#include "util/alloc.h"

PINFOLD_DEFINE_CLEANUP(struct evhttp_uri *, evhttp_uri_free)
#define __uri __cleanup(evhttp_uri_freep)

/* Returns NULL unless @text is a URL with a host. */
static inline struct evhttp_uri *pinfold_url_parse(const char *text)
{
	struct evhttp_uri *uri __uri = evhttp_uri_parse_with_flags(text, EVHTTP_URI_NONCONFORMANT);

	return uri && evhttp_uri_get_host(uri) ? pinfold_take(uri) : NULL;
}

static inline bool pinfold_url_is_secure(const struct evhttp_uri *uri)
{
	const char *scheme = evhttp_uri_get_scheme(uri) ?: "";

	return !strcasecmp(scheme, "https") || !strcasecmp(scheme, "wss");
}

/* Returns a new "HOST:PORT". */
static inline char *pinfold_url_server(const struct evhttp_uri *uri)
{
	int usual = pinfold_url_is_secure(uri) ? 443 : 80, port = evhttp_uri_get_port(uri);

	return pinfold_format("%s:%d", evhttp_uri_get_host(uri), port > 0 ? port : usual);
}

/* The same, or NULL unless @text is an HTTPS URL whose host can have a credential. */
static inline char *pinfold_url_credential_host(const char *text)
{
	struct evhttp_uri *uri __uri = pinfold_url_parse(text);
	char *host __free = uri && pinfold_url_is_secure(uri) ? pinfold_url_server(uri) : NULL;

	return host && !strchr(host, '*') && !pinfold_credential_check_host(host) ?
		       pinfold_take(host) :
		       NULL;
}

#endif
