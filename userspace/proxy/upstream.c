// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/upstream.h"

#include <resolv.h>
#include <string.h>

#include "http/http.h"
#include "proxy/socks.h"
#include "rules/url.h"
#include "util/alloc.h"
#include "util/buffer.h"

#define SOCKS_PORT 1080
#define SOCKS_LOGIN_VERSION  1 /* RFC 1929 */
#define SOCKS_LOGIN_PART_MAX 255

enum stage {
	STAGE_START,
	STAGE_RESPONSE,
	STAGE_METHOD,
	STAGE_LOGIN,
	STAGE_REPLY
};

/* Returns the name of the first of these variables that is not empty, or NULL. */
static const char *spelling(const char *lower, const char *upper)
{
	return *(getenv(lower) ?: "") ? lower : *(getenv(upper) ?: "") ? upper : NULL;
}

static void add_basic_login(struct pinfold_buffer *login, const char *user, const char *password)
{
	char *pair __free = pinfold_format("%s:%s", user, password);
	size_t size = 2 * strlen(pair) + 8;
	char *encoded __free = pinfold_alloc(size, 1);

	b64_ntop((unsigned char *)pair, strlen(pair), encoded, size);
	pinfold_buffer_printf(login, "Proxy-Authorization: Basic %s\r\n", encoded);
}

static bool read_login(struct pinfold_upstream *upstream, const char *userinfo)
{
	struct pinfold_buffer login __buffer = {};

	if (userinfo) {
		const char *colon = strchrnul(userinfo, ':');
		char *encoded __free = pinfold_strndup(userinfo, colon - userinfo);
		char *user __free = pinfold_must(evhttp_uridecode(encoded, 0, NULL));
		char *password __free = pinfold_must(evhttp_uridecode(colon + !!*colon, 0, NULL));

		if (upstream->kind == PINFOLD_UPSTREAM_HTTP)
			add_basic_login(&login, user, password);
		else if (MAX(strlen(user), strlen(password)) <= SOCKS_LOGIN_PART_MAX)
			pinfold_buffer_printf(&login, "%c%c%s%c%s", SOCKS_LOGIN_VERSION,
					      (int)strlen(user), user, (int)strlen(password),
					      password);
		else
			return false;
	}
	upstream->login_length = login.length;
	upstream->login = pinfold_buffer_take(&login);
	return true;
}

static int read_upstream(struct pinfold_upstream *upstream, const char *variable,
			 struct pinfold_error *err)
{
	struct evhttp_uri *uri __uri = NULL;
	const char *value, *scheme, *host;
	char *url __free = NULL;
	int port;

	variable = variable ?: spelling("all_proxy", "ALL_PROXY");
	if (!variable)
		return 0;
	value = getenv(variable);
	url = pinfold_format("%s%s", strstr(value, "://") ? "" : "http://", value);
	uri = evhttp_uri_parse(url);
	scheme = uri ? evhttp_uri_get_scheme(uri) : NULL;
	host = uri ? evhttp_uri_get_host(uri) : NULL;
	port = uri ? evhttp_uri_get_port(uri) : -1;
	if (scheme && port < 0)
		port = strcasecmp(scheme, "http") ? SOCKS_PORT : PINFOLD_HTTP_PORT;
	if (!scheme || !host || !pinfold_target_set(&upstream->server, host, port))
		return pinfold_error_set(
			err,
			"%s is not a URL like http://USER:PASSWORD@HOST:PORT; write @ in a password as %%40",
			variable);

	if (!strcasecmp(scheme, "http"))
		upstream->kind = PINFOLD_UPSTREAM_HTTP;
	else if (!strcasecmp(scheme, "socks5") || !strcasecmp(scheme, "socks5h"))
		upstream->kind = PINFOLD_UPSTREAM_SOCKS;
	else
		return pinfold_error_set(err,
					 "%s: only http:// and socks5:// proxies are supported",
					 variable);
	if (!read_login(upstream, evhttp_uri_get_userinfo(uri)))
		return pinfold_error_set(err, "%s: a SOCKS user or password has at most %d bytes",
					 variable, SOCKS_LOGIN_PART_MAX);
	return 0;
}

int pinfold_upstreams_read(struct pinfold_upstreams *upstreams, struct pinfold_error *err)
{
	const char *variable = spelling("no_proxy", "NO_PROXY");
	char *list __free = pinfold_strdup(variable ? getenv(variable) : "");
	char *rest = list, *entry;

	while ((entry = strtok_r(rest, ", \t", &rest)))
		pinfold_strv_add(&upstreams->bypass, entry);
	if (read_upstream(&upstreams->plain, spelling("http_proxy", "HTTP_PROXY"), err))
		return -1;
	return read_upstream(&upstreams->tunnel, spelling("https_proxy", "HTTPS_PROXY"), err);
}

void pinfold_upstreams_clear(struct pinfold_upstreams *upstreams)
{
	free(upstreams->plain.login);
	free(upstreams->tunnel.login);
	pinfold_strv_clear(&upstreams->bypass);
	*upstreams = (struct pinfold_upstreams){};
}

const struct pinfold_upstream *pinfold_upstreams_pick(const struct pinfold_upstreams *upstreams,
						      const struct pinfold_target *target,
						      bool plain)
{
	const struct pinfold_upstream *upstream = plain ? &upstreams->plain : &upstreams->tunnel;

	if (!upstream->kind)
		return NULL;
	pinfold_strv_for_each(entry, &upstreams->bypass)
		if (pinfold_target_is_within(target, entry))
			return NULL;
	return upstream;
}

static int unreadable(struct pinfold_error *err)
{
	return pinfold_error_set(err, "the upstream proxy's answer can't be read");
}

static int negotiate_http(const struct pinfold_upstream *upstream,
			  const struct pinfold_target *target, int *stage, struct evbuffer *in,
			  struct evbuffer *out, struct pinfold_error *err)
{
	struct pinfold_span input = pinfold_parse_input(in);
	struct pinfold_http_response response;
	int length;

	if (*stage == STAGE_START) {
		evbuffer_add_printf(out, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", target->text,
				    target->text, upstream->login);
		*stage = STAGE_RESPONSE;
	}
	length = pinfold_http_parse_response(input.at, input.length, &response);
	if (length <= 0)
		return pinfold_parse_failed(length, input) ? unreadable(err) : 0;
	if (response.status / 100 != 2)
		return pinfold_error_set(err, "the upstream proxy answered %d", response.status);
	evbuffer_drain(in, length);
	return 1;
}

static int read_socks_reply(struct evbuffer *in, struct pinfold_error *err)
{
	struct pinfold_span input = pinfold_parse_input(in);
	struct pinfold_socks_message reply;
	int length = pinfold_socks_parse_message(input.at, input.length, &reply);

	if (length <= 0)
		return length ? unreadable(err) : 0;
	if (reply.code != PINFOLD_SOCKS_GRANTED)
		return pinfold_error_set(err, "the upstream proxy answered SOCKS error %u",
					 reply.code);
	evbuffer_drain(in, length);
	return 1;
}

static int negotiate_socks(const struct pinfold_upstream *upstream,
			   const struct pinfold_target *target, int *stage, struct evbuffer *in,
			   struct evbuffer *out, struct pinfold_error *err)
{
	uint8_t answer[2];

	if (*stage == STAGE_START) {
		uint8_t methods = upstream->login_length ? 2 : 1;
		uint8_t greeting[] = { PINFOLD_SOCKS_VERSION, methods, PINFOLD_SOCKS_OPEN,
				       PINFOLD_SOCKS_PASSWORD };

		evbuffer_add(out, greeting, 2 + methods);
		*stage = STAGE_METHOD;
	}
	while (*stage != STAGE_REPLY) {
		if (evbuffer_get_length(in) < sizeof(answer))
			return 0;
		evbuffer_remove(in, answer, sizeof(answer));
		/* Zero is both "no login needed" and "logged in". */
		if (!answer[1]) {
			pinfold_socks_write_message(out, PINFOLD_SOCKS_CONNECT, target->host.name,
						    target->port);
			*stage = STAGE_REPLY;
		} else if (*stage == STAGE_METHOD && answer[1] == PINFOLD_SOCKS_PASSWORD &&
			   upstream->login_length) {
			evbuffer_add(out, upstream->login, upstream->login_length);
			*stage = STAGE_LOGIN;
		} else {
			return pinfold_error_set(err, "the upstream proxy refused the login");
		}
	}
	return read_socks_reply(in, err);
}

int pinfold_upstream_negotiate(const struct pinfold_upstream *upstream,
			       const struct pinfold_target *target, int *stage, struct evbuffer *in,
			       struct evbuffer *out, struct pinfold_error *err)
{
	return (upstream->kind == PINFOLD_UPSTREAM_HTTP ?
			negotiate_http :
			negotiate_socks)(upstream, target, stage, in, out, err);
}
