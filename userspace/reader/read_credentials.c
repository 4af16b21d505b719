// SPDX-License-Identifier: GPL-2.0-or-later
/* The "credentials" section of a policy file. */
#include <regex.h>

#include "reader/source.h"
#include "rules/credentials.h"
#include "rules/variable.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define ITEMS_MAX 256
#define TEXT_MAX 1024

enum shape {
	TEXT,
	LIST,
	BOOLEAN,
	LOGIN,
};

/* Returns NULL, or what is wrong with @text, for which it may use @err. */
typedef const char *(*check_fn)(const char *text, struct pinfold_error *err);

struct field {
	const char *key;
	enum shape shape;
	check_fn check; /* NULL takes any text but an empty one */
};

static const char *check_variable(const char *text, struct pinfold_error *err __maybe_unused)
{
	return pinfold_text_consists_of(text, PINFOLD_ALNUM "_") ?
		       NULL :
		       "a variable's name has only letters, digits and '_'";
}

static const char *check_file(const char *text, struct pinfold_error *err)
{
	return pinfold_variable_check_text(text, err) ? err->text : NULL;
}

static const char *check_match(const char *text, struct pinfold_error *err __maybe_unused)
{
	regex_t regex;
	size_t groups;

	/* Nested counts can make regcomp() take minutes. */
	if (strchr(text, '{') || regcomp(&regex, text, REG_EXTENDED))
		return "this is no extended regular expression, or it has a brace";
	groups = regex.re_nsub;
	regfree(&regex);
	return groups ? NULL : "put the secret's part of the expression in parentheses";
}

static const char *check_host(const char *text, struct pinfold_error *err __maybe_unused)
{
	return pinfold_credential_check_host(text);
}

static const char *check_header(const char *text, struct pinfold_error *err __maybe_unused)
{
	return pinfold_text_consists_of(text, PINFOLD_ALNUM "-_") ?
		       NULL :
		       "give only the header's name, such as X-Api-Key";
}

static const char *check_user(const char *text, struct pinfold_error *err __maybe_unused)
{
	return strchr(text, ':') ? "a user's name has no colon" : NULL;
}

static const char *check_request(const char *text, struct pinfold_error *err __maybe_unused)
{
	return pinfold_credential_check_request(text);
}

static const char *check_repository(const char *text, struct pinfold_error *err __maybe_unused)
{
	return !strcmp(text, PINFOLD_REPO_VARIABLE) ||
			       (*text != '/' &&
				pinfold_text_consists_of(text, PINFOLD_ALNUM "/.-_~")) ?
		       NULL :
		       "a repository is its path on the host, such as team/shop, or $REPO";
}

static const char *check_mutation(const char *text, struct pinfold_error *err __maybe_unused)
{
	return strchr(text, '.') && pinfold_text_consists_of(text, PINFOLD_ALNUM "._") ?
		       NULL :
		       "give a mutation and the input that names its object, such as addComment.subjectId";
}

static const char *check_address(const char *text, struct pinfold_error *err __maybe_unused)
{
	return *text != '/' && strchr(text, '/') && !strchr(text, ':') ?
		       NULL :
		       "give a host and a path, such as auth.example.com/token";
}

static const char *check_members(const char *text, struct pinfold_error *err __maybe_unused)
{
	return (pinfold_text_starts(text, "*.") || strstr(text, ".*.")) &&
			       strchr(text, '*') == strrchr(text, '*') ?
		       NULL :
		       "give a key path in which one * stands for each login, such as servers.*.url";
}

static const struct field login_fields[] = {
	{ "file", TEXT, check_file },
	{ "renew", TEXT, check_address },
	{ "lock", TEXT, check_file },
	{ "key", TEXT, NULL },
	{ "access_token", TEXT, NULL },
	{ "refresh_token", TEXT, NULL },
	{ "id_token", TEXT, NULL },
	{ "expires", TEXT, NULL },
	{ "refresh_expires", TEXT, NULL },
	{ "renewed", TEXT, NULL },
	{ "server", TEXT, check_members },
	{ "issuer", TEXT, NULL },
	{},
};

static const struct field fields[] = {
	{ "name", TEXT, NULL },
	{ "env", TEXT, check_variable },
	{ "file", TEXT, check_file },
	{ "match", TEXT, check_match },
	{ "key", TEXT, NULL },
	{ "command", TEXT, NULL },
	{ "login", LOGIN, NULL },
	{ "optional", BOOLEAN, NULL },
	{ "hosts", LIST, check_host },
	{ "url_env", LIST, check_variable },
	{ "header", LIST, check_header },
	{ "user", TEXT, check_user },
	{ "allow", LIST, check_request },
	{ "deny", LIST, check_request },
	{ "push", LIST, NULL },
	{ "repositories", LIST, check_repository },
	{ "graphql", LIST, check_mutation },
	{},
};

static json_t *read_text(struct pinfold_document *document, const yaml_node_t *node, check_fn check)
{
	const char *text = pinfold_document_text(document, node), *fault;

	if (!text)
		return NULL;
	fault = !*text			? "this is empty" :
		strlen(text) > TEXT_MAX ? "this is longer than 1024 bytes" :
		check			? check(text, document->err) :
					  NULL;
	if (fault)
		pinfold_document_fail(document, node, "%s", fault);
	return fault ? NULL : pinfold_text_json(text);
}

static json_t *read_list(struct pinfold_document *document, yaml_node_t *node, check_fn check)
{
	json_auto_t *list = pinfold_must(json_array());
	struct pinfold_nodes items __nodes = {};

	if (pinfold_document_items(document, node, &items) ||
	    (items.count > ITEMS_MAX &&
	     pinfold_document_fail(document, node, "this list has more than %d items", ITEMS_MAX)))
		return NULL;
	for (size_t i = 0; i < items.count; i++)
		if (json_array_append_new(list, read_text(document, items.at[i], check)))
			return NULL;
	return json_incref(list);
}

static json_t *read_map(struct pinfold_document *document, yaml_node_t *node,
			const struct field *known, yaml_node_t **values);

static json_t *read_value(struct pinfold_document *document, yaml_node_t *node,
			  const struct field *field)
{
	yaml_node_t *values[ARRAY_SIZE(login_fields)];
	bool truth;

	switch (field->shape) {
	case TEXT:
		return read_text(document, node, field->check);
	case LIST:
		return read_list(document, node, field->check);
	case BOOLEAN:
		return pinfold_document_boolean(document, node, &truth) ? NULL :
									  json_boolean(truth);
	default:
		return read_map(document, node, login_fields, values);
	}
}

static json_t *read_map(struct pinfold_document *document, yaml_node_t *node,
			const struct field *known, yaml_node_t **values)
{
	json_auto_t *map = pinfold_must(json_object());
	const char *keys[ARRAY_SIZE(fields)] = {};

	for (size_t i = 0; known[i].key; i++)
		keys[i] = known[i].key;
	if (pinfold_document_fields(document, node, keys, values))
		return NULL;
	for (size_t i = 0; keys[i]; i++)
		if (values[i] &&
		    json_object_set_new(map, keys[i], read_value(document, values[i], &known[i])))
			return NULL;
	return json_incref(map);
}

static const char *check_server_login(const json_t *entry, json_t *login)
{
	const char *server = pinfold_json_string(login, "server"), *key;
	size_t shared = strcspn(server, "*") + strlen("*.");
	json_t *path;

	if (json_object_get(login, "renew") || json_object_get(entry, "hosts") ||
	    json_object_get(entry, "url_env"))
		return "a login with a 'server' has no 'renew', 'hosts' or 'url_env'";
	json_object_foreach(login, key, path)
		if (strcmp(key, "file") && strcmp(key, "lock") &&
		    strncmp(json_string_value(path), server, shared))
			return "each key path of this login must begin as its 'server' does, as far as the *";
	return NULL;
}

/* An entry with a variable may amend another, so the merge sees whether it has hosts. */
static const char *check_entry(const json_t *entry)
{
	json_t *login = json_object_get(entry, "login");
	bool env = json_object_get(entry, "env"), file = json_object_get(entry, "file");
	bool plain = env || file || json_object_get(entry, "command");

	if (plain == !!login)
		return "a credential comes from 'env', 'file' or 'command', or else from a 'login'";
	if (json_object_get(entry, "match") && !file)
		return "'match' needs a 'file'";
	if (json_object_get(entry, "key") && (!file || json_object_get(entry, "match")))
		return "'key' needs a 'file', and no 'match'";
	if (login && (!json_object_get(login, "file") ||
		      !(json_object_get(login, "key") || json_object_get(login, "access_token"))))
		return "a login needs a 'file', and a 'key' or an 'access_token'";
	if (json_object_get(login, "server"))
		return check_server_login(entry, login);
	if (json_object_get(login, "issuer"))
		return "'issuer' needs a 'server'";
	if (!json_object_get(login, "renew") != !json_object_get(login, "refresh_token"))
		return "a login has both 'renew' and 'refresh_token', or neither";
	if (!env && !json_array_size(json_object_get(entry, "hosts")))
		return "this credential has no 'hosts'";
	return NULL;
}

static int read_entry(struct pinfold_source *source, struct pinfold_document *document,
		      yaml_node_t *node)
{
	yaml_node_t *values[ARRAY_SIZE(fields)];
	json_auto_t *entry = read_map(document, node, fields, values);
	char *name __free = NULL;

	if (!entry)
		return -1;
	if (check_entry(entry))
		return pinfold_document_fail(document, node, "%s", check_entry(entry));
	name = pinfold_source_read_name(source, document, values[0], "credential");
	if (!name)
		return -1;
	json_object_set_new(entry, "name", pinfold_text_json(name));
	pinfold_credential_add_hosts(entry, &source->policy.hosts);
	pinfold_credentials_add(&source->policy.credentials, entry);
	return 0;
}

int pinfold_source_read_credentials(struct pinfold_source *source,
				    struct pinfold_document *document, yaml_node_t *node)
{
	struct pinfold_nodes items __nodes = {};

	if (pinfold_document_items(document, node, &items))
		return -1;
	if (items.count > PINFOLD_CREDENTIALS_MAX)
		return pinfold_document_fail(document, node, "there are more than %d credentials",
					     PINFOLD_CREDENTIALS_MAX);
	for (size_t i = 0; i < items.count; i++)
		if (read_entry(source, document, items.at[i]))
			return -1;
	return 0;
}
