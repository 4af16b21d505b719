// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/swap.h"

#include <ctype.h>
#include <event2/http.h>
#include <resolv.h>

#include "credentials/login_file.h"
#include "credentials/placeholder.h"
#include "intercept/vault.h"
#include "util/alloc.h"
#include "util/credential.h"
#include "util/json.h"
#include "util/text.h"

#define AUTHORIZATION "Authorization"
#define SCHEME_MAX 16

/* The proxy writes these anew, or does without: it can't scrub a reply that is compressed. */
static const char *const dropped[] = {
	"host",
	"connection",
	"keep-alive",
	"proxy-connection",
	"proxy-authorization",
	"te",
	"trailer",
	"upgrade",
	"http2-settings",
	"expect",
	"content-length",
	"transfer-encoding",
	"accept-encoding",
	"sec-websocket-extensions",
	NULL,
};

/* With these a server may act on another method, path or host than the one that was judged. */
static const char *const overrides[] = {
	"x-http-method-override",
	"x-http-method",
	"x-method-override",
	"x-original-url",
	"x-rewrite-url",
	"x-forwarded-host",
	"x-host",
	"forwarded",
	"-method",
	NULL,
};

/* How the name of a field or a parameter ends if it carries a credential. */
static const char *const secret_ends[] = {
	"authorization",    "api-key",	"apikey", "access-key",
	"subscription-key", "auth-key", "token",  "cookie",
	"secret",	    "password", NULL,
};

/* Servers may take an underscore for a hyphen. */
static char *normalise(const char *name, size_t length)
{
	char *normal = pinfold_strndup(name, length);

	for (char *at = normal; *at; at++)
		*at = *at == '_' ? '-' : tolower((unsigned char)*at);
	return normal;
}

static bool is_among(const char *name, const char *const *names)
{
	while (*names && strcmp(name, *names))
		names++;
	return *names;
}

/* APIs also call the position in a long list a token. */
static bool carries_secret(const char *name)
{
	if (strstr(name, "page") || strstr(name, "next") || strstr(name, "continuation"))
		return false;
	for (const char *const *end = secret_ends; *end; end++)
		if (pinfold_text_ends(name, *end))
			return true;
	return false;
}

static const char *first_header(const json_t *credential)
{
	return json_string_value(json_array_get(json_object_get(credential, "header"), 0)) ?:
		       AUTHORIZATION;
}

static bool goes_in(const json_t *credential, struct pinfold_span name)
{
	pinfold_json_for_each_string(header, json_object_get(credential, "header"))
		if (pinfold_span_is(name, header))
			return true;
	return pinfold_span_is(name, first_header(credential));
}

/* Whether the secret called @name may go into a header. A refresh token never does. */
static bool is_sent(const json_t *credential, const char *name)
{
	const json_t *login = json_object_get(credential, "login");

	return !login || !strcmp(name, pinfold_login_secret_name(login, "access_token")) ||
	       !strcmp(name, pinfold_login_secret_name(login, "key"));
}

/*
 * Returns what to send for @token in the field @name: its secret if it is a placeholder that
 * belongs there, itself if it is another of the run's own, or else NULL.
 */
static const char *look_up(const struct pinfold_swap *swap, struct pinfold_span name,
			   const char *token)
{
	const char *result = *token ? NULL : token, *key;
	json_t *credential, *secret;
	size_t i;

	json_array_foreach(swap->candidates, i, credential) {
		json_t *secrets = json_object_get(credential, "secrets");

		json_object_foreach(secrets, key, secret) {
			if (!pinfold_placeholder_is(key, token))
				continue;
			result = token;
			if (!goes_in(credential, name) || !is_sent(credential, key))
				continue;
			if (pinfold_limits_is_astray(credential, swap->request)) {
				pinfold_refuse(
					swap->refusal, 403, pinfold_json_string(credential, "name"),
					"its token is for a server at another address; 'lift' hands the login over");
				return token;
			}
			json_array_append(swap->used, credential);
			return json_string_value(secret);
		}
	}
	pinfold_json_for_each_string(value, swap->passed) {
		if (*token && !strcmp(value, token)) {
			*swap->has_passed = true;
			return token;
		}
	}
	return result;
}

static char *encode_basic(const struct pinfold_swap *swap, const char *user, const char *password)
{
	char *pair __free = pinfold_format("%s:%s", user, password);
	size_t size = strlen(pair) / 3 * 4 + 5;
	char *encoded = pinfold_alloc(size, 1);

	b64_ntop((unsigned char *)pair, strlen(pair), encoded, size);
	pinfold_scrubber_add(swap->scrubber, encoded, NULL);
	return encoded;
}

/* A forge takes a token in either half, so the other half must not be one. */
static char *swap_basic(const struct pinfold_swap *swap, struct pinfold_span name,
			const char *encoded)
{
	char *pair __free = pinfold_strdup(encoded), *password = pair;
	int length = b64_pton(encoded, (unsigned char *)pair, strlen(pair));
	const char *user, *real;

	if (length < 0 || memchr(pair, '\0', length))
		return NULL;
	pair[length] = '\0';
	user = strsep(&password, ":");
	if (!password)
		return NULL;
	real = *password ? look_up(swap, name, password) : NULL;
	if (real && !pinfold_credential_token(user, false, &(size_t){ 0 }))
		return encode_basic(swap, user, real);
	real = look_up(swap, name, user);
	if (real && (!*password || !strcmp(password, "x-oauth-basic")))
		return encode_basic(swap, real, password);
	return NULL;
}

/* Returns the new value of a field that carries a credential, or NULL if that is foreign. */
static char *swap_value(const struct pinfold_swap *swap, struct pinfold_span name,
			const char *value)
{
	int scheme = strspn(value, PINFOLD_ALNUM);
	const char *token = value + scheme + strspn(value + scheme, " ");
	const char *real = look_up(swap, name, value);
	char *basic __free = NULL;

	if (real || !strcasecmp(value, "Bearer"))
		return pinfold_strdup(real ?: value);
	if (scheme > SCHEME_MAX || value[scheme] != ' ')
		return NULL;
	if (swap->names_client && !strncasecmp(value, "Basic ", strlen("Basic ")))
		return pinfold_strdup(value);
	real = look_up(swap, name, token);
	if (!real && !strncasecmp(value, "Basic ", strlen("Basic ")))
		real = basic = swap_basic(swap, name, token);
	return real ? pinfold_format("%.*s %s", scheme, value, real) : NULL;
}

static void refuse_foreign(const struct pinfold_swap *swap, const char *name)
{
	pinfold_refuse(swap->refusal, 403, PINFOLD_RULE_FOREIGN,
		       "its '%.60s' has a credential that isn't this run's", name);
}

static bool is_named(const struct pinfold_swap *swap, struct pinfold_span name)
{
	for (size_t i = 0; i < json_array_size(swap->candidates); i++)
		if (goes_in(json_array_get(swap->candidates, i), name))
			return true;
	return false;
}

/* Returns whether the field is one that a credential goes in. */
static bool swap_field(const struct pinfold_swap *swap, const struct pinfold_http_field *field)
{
	char *name __free = normalise(field->name.at, field->name.length);
	char *value __free = pinfold_strndup(field->value.at, field->value.length);
	bool named = is_named(swap, field->name);
	char *swapped __free = NULL;

	if (is_among(name, dropped))
		return false;
	if (is_among(name, overrides))
		pinfold_refuse(swap->refusal, 400, PINFOLD_RULE_MALFORMED,
			       "its '%s' could change what the server does with it", name);
	/* A browser can't set a header on a WebSocket, so some servers take a key as a protocol. */
	if (named || carries_secret(name) ||
	    (!strcmp(name, "sec-websocket-protocol") && strcasestr(value, "key"))) {
		swapped = swap_value(swap, field->name, value);
		if (!swapped)
			refuse_foreign(swap, name);
	}
	evbuffer_add_printf(swap->fields, "%.*s: %s\r\n", (int)field->name.length, field->name.at,
			    swapped ?: value);
	return named;
}

static void check_query(const struct pinfold_swap *swap)
{
	char *query __free = pinfold_strdup(swap->request->path->query);

	for (char *rest = query, *pair; (pair = strsep(&rest, "&;"));) {
		char *decoded __free =
			pinfold_must(evhttp_uridecode(strsep(&pair, "="), true, NULL));
		char *value __free = pinfold_must(evhttp_uridecode(pair ?: "", true, NULL));
		/* Google's APIs also take their own parameters after a dollar sign. */
		char *bare = decoded + (*decoded == '$');
		char *name __free = normalise(bare, strcspn(bare, "["));

		if (is_among(name, overrides) || !strcmp(name, "httpmethod") ||
		    !strcmp(name, "httpheaders"))
			pinfold_refuse(swap->refusal, 400, PINFOLD_RULE_MALFORMED,
				       "its query could change what the server does with it");
		/* A bare "token" is how a server signs its own links to downloads. */
		if ((!strcmp(name, "key") || (carries_secret(name) && strcmp(name, "token"))) &&
		    !look_up(swap, (struct pinfold_span){ "", 0 }, value))
			refuse_foreign(swap, name);
	}
}

static void add_unasked(const struct pinfold_swap *swap, json_t *credential)
{
	const char *header = first_header(credential),
		   *value = pinfold_json_string(credential, "value");
	const char *user = json_string_value(json_object_get(credential, "user"));
	const char *loose = swap->request->path->loose;
	char *basic __free = NULL;

	/* Forges take only Basic from git, with any user's name. */
	if (pinfold_text_ends(loose, "/info/refs") || pinfold_text_ends(loose, "-pack") ||
	    strstr(loose, "/info/lfs/"))
		user = user ?: "x-access-token";
	if (strcasecmp(header, AUTHORIZATION)) {
		evbuffer_add_printf(swap->fields, "%s: %s\r\n", header, value);
	} else {
		basic = user ? encode_basic(swap, user, value) : NULL;
		evbuffer_add_printf(swap->fields, AUTHORIZATION ": %s %s\r\n",
				    basic ? "Basic" : "Bearer", basic ?: value);
	}
	json_array_append(swap->used, credential);
}

void pinfold_swap_fields(const struct pinfold_swap *swap, struct pinfold_span fields)
{
	struct pinfold_http_field field;
	bool has_own = swap->names_client;
	json_t *credential;
	size_t i;

	while (pinfold_http_next_field(&fields, &field))
		has_own |= swap_field(swap, &field);
	check_query(swap);
	json_array_foreach(swap->candidates, i, credential)
		if (!has_own && json_is_true(json_object_get(credential, "adds")) &&
		    (!json_object_get(credential, "allow") || json_object_get(credential, "push") ||
		     pinfold_request_is_allowed(swap->request, json_object_get(credential, "allow"),
						json_object_get(credential, "own"))))
			return add_unasked(swap, credential);
}
