// SPDX-License-Identifier: GPL-2.0-or-later
#include "credentials/limits.h"

#include <fnmatch.h>

#include "util/alloc.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define RECEIVE "/git-receive-pack"
#define USUAL_ENDPOINT "?(/@(o|auth|oidc|oauth|oauth2)?(/v+([0-9.])))/?(access_)token?(-request)?(/)"

void pinfold_refuse(struct pinfold_refusal *refusal, int status, const char *rule,
		    const char *format, ...)
{
	va_list args;

	if (refusal->status)
		return;
	va_start(args, format);
	*refusal = (struct pinfold_refusal){ status, rule, pinfold_vformat(format, args) };
	va_end(args);
}

void pinfold_refusal_clear(struct pinfold_refusal *refusal)
{
	free(refusal->reason);
	*refusal = (struct pinfold_refusal){};
}

/* @server is "HOST:PORT". */
static bool is_for(const json_t *server, const struct pinfold_request_line *request)
{
	const char *text = json_string_value(server);
	size_t length = strlen(request->host);

	return !strncasecmp(text, request->host, length) && text[length] == ':';
}

static char *folder_at(const json_t *login, size_t index)
{
	const json_t *folder = json_array_get(json_object_get(login, "folders"), index);

	return pinfold_request_path_segment(json_string_value(folder) ?: "/");
}

bool pinfold_limits_is_astray(const json_t *credential, const struct pinfold_request_line *request)
{
	const json_t *login = json_object_get(credential, "login");
	const json_t *hosts = json_object_get(login, "hosts");
	char *folder __free = hosts ? folder_at(login, 0) : NULL;

	return hosts && !(is_for(json_array_get(hosts, 0), request) &&
			  pinfold_path_within(request->path->segmented, folder));
}

/*
 * An agent doesn't save where an MCP server's login is renewed. That takes a form, which MCP itself
 * never sends.
 */
bool pinfold_limits_is_renewal(const json_t *credential, const struct pinfold_request_line *request,
			       const char *type)
{
	const json_t *login = json_object_get(credential, "login");
	const char *renew = pinfold_json_string(login, "renew"), *path = request->path->sent;
	const json_t *hosts = json_object_get(login, "hosts");

	if (*request->path->query || strcmp(request->method, "POST"))
		return false;
	if (hosts)
		return is_for(json_array_get(hosts, json_array_size(hosts) - 1), request) &&
		       strcasestr(type, PINFOLD_FORM_TYPE) &&
		       (strcasestr(path, "token") || strcasestr(path, "oauth"));
	return pinfold_text_starts(renew, request->host) &&
	       !strcmp(renew + strlen(request->host), path);
}

/* Whoever serves the folders above @folder serves these names in them too. */
static bool is_usual_endpoint(const char *path, const char *folder)
{
	for (const char *end = path; end; end = strchr(end + 1, '/')) {
		char *above __free = pinfold_strndup(path, end == path ? 1 : end - path);

		if (pinfold_path_within(folder, above) &&
		    !fnmatch(USUAL_ENDPOINT, end, FNM_EXTMATCH))
			return true;
	}
	return false;
}

void pinfold_limits_judge_renewal(const json_t *credential, const char *path,
				  struct pinfold_refusal *refusal)
{
	const json_t *login = json_object_get(credential, "login");
	const json_t *hosts = json_object_get(login, "hosts");
	char *server __free = folder_at(login, 0);
	char *saved __free = folder_at(login, json_array_size(hosts) - 1);
	const char *issuer = saved;

	if (!hosts)
		return;
	/* An issuer above its server may have other people's servers beneath it too. */
	if (json_equal(json_array_get(hosts, 0), json_array_get(hosts, 1)) &&
	    pinfold_path_within(server, issuer))
		issuer = server;
	if (!pinfold_path_within(path, issuer) && !is_usual_endpoint(path, issuer))
		pinfold_refuse(
			refusal, 403, pinfold_json_string(credential, "name"),
			"that path may not be your login's issuer's; renew it outside Pinfold");
}

/* Exactly as git sends them, since a forge's API may have paths that end the same. */
static bool is_from_git(const struct pinfold_request_line *request, const char *type)
{
	static const char *const services[] = { "git-upload-pack", "git-receive-pack" };
	const struct pinfold_request_path *path = request->path;

	for (size_t i = 0; i < ARRAY_SIZE(services); i++) {
		char *query __free = pinfold_format("service=%s", services[i]);
		char *own_type __free = pinfold_format("application/x-%s-request", services[i]);

		if (!strcmp(request->method, "GET") && !strcmp(path->query, query) &&
		    pinfold_text_ends(path->sent, "/info/refs"))
			return true;
		if (!strcmp(request->method, "POST") && !*path->query && !strcmp(type, own_type) &&
		    !strcmp(basename(path->sent), services[i]))
			return true;
	}
	return false;
}

static bool pushes_to(const char *path, const char *repository)
{
	size_t length = strlen(repository);

	return !strncasecmp(path + 1, repository, length) &&
	       (!strcmp(path + 1 + length, RECEIVE) || !strcmp(path + 1 + length, ".git" RECEIVE));
}

static void judge_repository(const json_t *credential, const char *path,
			     struct pinfold_refusal *refusal)
{
	const json_t *repositories = json_object_get(credential, "pushable");
	const char *rule = pinfold_json_string(credential, "name");

	if (!repositories)
		return;
	pinfold_json_for_each_string(repository, repositories)
		if (pushes_to(path, repository))
			return;
	if (json_array_size(repositories))
		pinfold_refuse(refusal, 403, rule, "the credential pushes only to %s%s",
			       json_string_value(json_array_get(repositories, 0)),
			       json_array_size(repositories) > 1 ? " and its other 'repositories'" :
								   "");
	else
		pinfold_refuse(
			refusal, 403, rule,
			"the credential pushes only to the workspace's remote, and it has none on this host");
}

enum pinfold_call_kind pinfold_limits_judge(const json_t *credential,
					    const struct pinfold_request_line *request,
					    const char *type, struct pinfold_refusal *refusal)
{
	const json_t *allow = json_object_get(credential, "allow");
	const json_t *own = json_object_get(credential, "own");
	const char *rule = pinfold_json_string(credential, "name");
	const char *loose = request->path->loose;

	if (pinfold_limits_is_renewal(credential, request, type))
		return PINFOLD_CALL_RENEWAL;
	if (pinfold_request_is_denied(request, json_object_get(credential, "deny"), own))
		pinfold_refuse(refusal, 403, rule, "the credential's 'deny' names this request");
	if (allow && !pinfold_request_is_allowed(request, allow, own) &&
	    !(json_object_get(credential, "push") && is_from_git(request, type)))
		pinfold_refuse(refusal, 403, rule,
			       "the credential's 'allow' doesn't name this request");

	if (pinfold_text_ends(loose, RECEIVE) || strcasestr(type, "git-receive-pack")) {
		judge_repository(credential, request->path->sent, refusal);
		return PINFOLD_CALL_PUSH;
	}
	if (json_object_get(credential, "graphql") && pinfold_text_ends(loose, "/graphql") &&
	    (strcmp(request->method, "GET") || strcasestr(request->path->query, "mutation")))
		return PINFOLD_CALL_GRAPHQL;
	return PINFOLD_CALL_ORDINARY;
}
