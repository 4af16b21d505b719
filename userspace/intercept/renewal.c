// SPDX-License-Identifier: GPL-2.0-or-later
#include "intercept/renewal.h"

#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <sys/stat.h>
#include <time.h>

#include "credentials/login_file.h"
#include "credentials/placeholder.h"
#include "intercept/vault.h"
#include "rules/url.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define REFRESH "refresh_token"
#define LOCK_STALE_SECONDS 60
#define LIFETIME_MAX (100LL * 365 * 24 * 3600)

static const json_t *login_of(const struct pinfold_renewal *renewal)
{
	return json_object_get(renewal->credential, "login");
}

static json_t *read_form(struct pinfold_span body)
{
	char *text __free = pinfold_strndup(body.at, body.length);
	json_t *parameters = pinfold_must(json_object());
	struct evkeyvalq pairs;

	if (evhttp_parse_query_str(text, &pairs))
		return parameters;
	for (struct evkeyval *pair = pairs.tqh_first; pair; pair = pair->next.tqe_next)
		json_object_set_new(parameters, pair->key, json_string(pair->value));
	evhttp_clear_headers(&pairs);
	return parameters;
}

static json_t *find_login(const json_t *logins, const char *placeholder)
{
	json_t *credential;
	size_t i;

	json_array_foreach(logins, i, credential) {
		const json_t *login = json_object_get(credential, "login");
		const char *name = pinfold_login_secret_name(login, REFRESH);

		if (*name && pinfold_placeholder_is(name, placeholder))
			return credential;
	}
	return NULL;
}

static char *path_of(const char *url)
{
	struct evhttp_uri *uri __uri = pinfold_url_parse(url);

	return pinfold_path_join("/", evhttp_uri_get_path(uri) ?: "");
}

/* The new token may be bound to a server (RFC 8707), but only to the login's own. */
static void keep_resource(struct pinfold_renewal *renewal, const json_t *sent)
{
	const char *url = pinfold_json_string(login_of(renewal), "url");
	const char *resource = pinfold_json_string(sent, "resource");
	char *server __free = pinfold_url_credential_host(url);
	char *named __free = pinfold_url_credential_host(resource);
	char *own __free = NULL, *above __free = NULL;

	if (!server || !named || strcasecmp(server, named))
		return;
	own = path_of(url);
	above = path_of(resource);
	if (pinfold_path_within(own, above))
		json_object_set(renewal->parameters, "resource", json_object_get(sent, "resource"));
}

void pinfold_renewal_read(struct pinfold_renewal *renewal, const json_t *logins, const char *type,
			  struct pinfold_span body, struct pinfold_refusal *refusal)
{
	/* With a scope, a label could weaken the token that the agent outside gets. */
	static const char *const kept[] = { "grant_type", "client_id", "client_secret" };
	bool is_form = strcasestr(type, PINFOLD_FORM_TYPE);
	json_auto_t *sent = is_form ? read_form(body) : json_loadb(body.at, body.length, 0, NULL);
	json_t *credential = find_login(logins, pinfold_json_string(sent, REFRESH));

	*renewal = (struct pinfold_renewal){ credential ?: json_array_get(logins, 0), json_object(),
					     is_form, .lock = -1 };
	if (strcmp(pinfold_json_string(sent, "grant_type"), REFRESH) || !credential)
		pinfold_refuse(refusal, 403, pinfold_json_string(renewal->credential, "name"),
			       "only a renewal of your login may go there; log in outside Pinfold");
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		if (json_is_string(json_object_get(sent, kept[i])))
			json_object_set(renewal->parameters, kept[i],
					json_object_get(sent, kept[i]));
	keep_resource(renewal, sent);
}

/* Claude Code's kind of lock: a folder, which anyone may remove once it is stale. */
static bool make_lock_folder(const char *path)
{
	struct stat folder;

	if (!stat(path, &folder) && folder.st_mtime < time(NULL) - LOCK_STALE_SECONDS)
		rmdir(path);
	return !mkdir(path, 0700) || errno != EEXIST;
}

bool pinfold_renewal_lock(struct pinfold_renewal *renewal)
{
	const char *folder = pinfold_json_string(login_of(renewal), "lock");
	int lock __close = pinfold_login_lock(pinfold_json_string(login_of(renewal), "file"));

	if ((lock < 0 && errno == EWOULDBLOCK) || (*folder && !make_lock_folder(folder)))
		return false;
	renewal->lock = pinfold_take_fd(&lock);
	renewal->locked = true;
	return true;
}

/* Saves the file as it is, to find out. */
void pinfold_renewal_check_file(const struct pinfold_renewal *renewal,
				struct pinfold_refusal *refusal)
{
	const char *path = pinfold_json_string(login_of(renewal), "file");
	json_auto_t *content = pinfold_login_read(login_of(renewal), path);

	if (!content)
		pinfold_refuse(refusal, 503, PINFOLD_RULE_UNSAVED, "there is no login in %s now",
			       path);
	else if (pinfold_login_write(path, content))
		pinfold_refuse(refusal, 503, PINFOLD_RULE_UNSAVED,
			       "a renewed login couldn't be saved in %s: %m", path);
}

void pinfold_renewal_write(struct pinfold_renewal *renewal, struct evbuffer *body)
{
	json_t *secrets = pinfold_vault_secrets(renewal->credential), *value;
	char *text __free = NULL;
	const char *key = pinfold_login_secret_name(login_of(renewal), REFRESH);

	json_object_set(renewal->parameters, REFRESH, json_object_get(secrets, key));
	evbuffer_drain(body, evbuffer_get_length(body));
	if (!renewal->is_form) {
		text = pinfold_must(json_dumps(renewal->parameters, JSON_COMPACT));
		evbuffer_add(body, text, strlen(text));
		return;
	}
	json_object_foreach(renewal->parameters, key, value) {
		char *encoded __free = pinfold_must(evhttp_encode_uri(json_string_value(value)));

		evbuffer_add_printf(body, "%s%s=%s", evbuffer_get_length(body) ? "&" : "", key,
				    encoded);
	}
}

static void set_expiry(const json_t *login, json_t *content, const char *kind,
		       const json_t *seconds)
{
	double lifetime = json_number_value(seconds);

	if (lifetime > 0 && lifetime < LIFETIME_MAX)
		pinfold_login_set(login, content, kind,
				  json_integer((time(NULL) + lifetime) * 1000));
}

static int save_tokens(struct pinfold_renewal *renewal, const json_t *reply,
		       struct pinfold_error *err)
{
	const json_t *login = login_of(renewal);
	const char *path = pinfold_json_string(login, "file");
	json_auto_t *content = pinfold_login_read(login, path);
	char now[sizeof("2000-01-01T00:00:00Z")];

	if (!content)
		return pinfold_error_set(err, "the login in %s has gone", path);
	for (const char *const *kind = pinfold_login_secrets; *kind; kind++)
		if (*pinfold_json_string(reply, *kind) && strcmp(*kind, "key"))
			pinfold_login_set(login, content, *kind,
					  json_incref(json_object_get(reply, *kind)));
	set_expiry(login, content, "expires", json_object_get(reply, "expires_in"));
	set_expiry(login, content, "refresh_expires",
		   json_object_get(reply, "refresh_token_expires_in"));
	strftime(now, sizeof(now), "%FT%TZ", gmtime(&(time_t){ time(NULL) }));
	pinfold_login_set(login, content, "renewed", json_string(now));
	pinfold_vault_take_login(renewal->credential, content);
	if (pinfold_login_write(path, content))
		return pinfold_error_errno(err, "can't save the renewed login in %s", path);
	return 0;
}

/* This covers the tokens that the login doesn't keep too, at any depth. */
static void mask(const json_t *login, json_t *value)
{
	const char *key, *name;
	json_t *member;
	size_t i;

	json_array_foreach(value, i, member)
		mask(login, member);
	json_object_foreach(value, key, member) {
		char *placeholder __free = NULL;

		mask(login, member);
		if (!json_is_string(member) ||
		    !(strcasestr(key, "token") || strcasestr(key, "secret") ||
		      strcasestr(key, "key")) ||
		    !strcmp(key, "token_type"))
			continue;
		name = pinfold_login_secret_name(login, key);
		placeholder = pinfold_placeholder_make(*name ? name : key,
						       json_string_value(member));
		json_string_set(member, placeholder);
	}
}

int pinfold_renewal_finish(struct pinfold_renewal *renewal, struct evbuffer *reply,
			   struct pinfold_error *err)
{
	size_t size = evbuffer_get_length(reply);
	json_auto_t *json = json_loadb((char *)evbuffer_pullup(reply, -1) ?: "", size, 0, NULL);
	int failed = *pinfold_json_string(json, "access_token") ? save_tokens(renewal, json, err) :
								  0;
	char *text __free = NULL;

	/* What isn't JSON could hold a token in any form. */
	mask(login_of(renewal), json);
	text = json_dumps(json, JSON_COMPACT);
	evbuffer_drain(reply, size);
	evbuffer_add_printf(reply, "%s", text ?: "{\"error\":\"the server's reply was no JSON\"}");
	return failed;
}

void pinfold_renewal_clear(struct pinfold_renewal *renewal)
{
	if (renewal->locked) {
		rmdir(pinfold_json_string(login_of(renewal), "lock"));
		pinfold_closep(&renewal->lock);
	}
	json_decref(renewal->parameters);
	*renewal = (struct pinfold_renewal){};
}
