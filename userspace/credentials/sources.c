// SPDX-License-Identifier: GPL-2.0-or-later
#include "credentials/sources.h"

#include <event2/http.h>
#include <regex.h>
#include <sys/wait.h>

#include "credentials/login_file.h"
#include "credentials/settings_file.h"
#include "rules/glob.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

#define SOURCE_BYTES_MAX (1 << 20)
#define VALUE_BYTES_MAX (16 << 10)
#define GROUPS_MAX 10
#define SPACE " \t\r\n"

char *pinfold_source_path(const json_t *owner, const char *key, const struct pinfold_facts *facts)
{
	const char *written = json_string_value(json_object_get(owner, key));
	char *path __free = written ? pinfold_facts_substitute(facts, written) : NULL;

	return path ? pinfold_path_join(pinfold_facts_get(facts, PINFOLD_FACT_WORKSPACE) ?: "/",
					path) :
		      NULL;
}

/* NULL if nothing is left. */
static char *trim(const char *text)
{
	size_t length;

	text += strspn(text, SPACE);
	for (length = strlen(text); length && strchr(SPACE, text[length - 1]);)
		length--;
	return length ? pinfold_strndup(text, length) : NULL;
}

/* The last group of the expression. Before an "@" it is the password in a URL, so it is decoded. */
static char *extract(const char *expression, const char *text)
{
	regmatch_t groups[GROUPS_MAX], *last;
	char *found __free = NULL;
	regex_t regex;
	bool matches;

	if (regcomp(&regex, expression, REG_EXTENDED | REG_NEWLINE))
		return NULL;
	last = &groups[regex.re_nsub < GROUPS_MAX ? regex.re_nsub : GROUPS_MAX - 1];
	matches = !regexec(&regex, text, GROUPS_MAX, groups, 0) && last->rm_so >= 0;
	regfree(&regex);
	if (!matches)
		return NULL;
	found = pinfold_strndup(text + last->rm_so, last->rm_eo - last->rm_so);
	return text[last->rm_eo] == '@' ? evhttp_uridecode(found, false, NULL) : trim(found);
}

/* A value that is written with escapes doesn't count, since a copy of the file couldn't hide it. */
static char *look_up(const char *key_path, const char *path, const char *text)
{
	json_auto_t *settings = pinfold_settings_parse(path, text);
	const char *key;
	json_t *parent = pinfold_login_parent(settings, key_path, &key);
	const char *value = pinfold_json_string(parent, key);

	return strstr(text, value) ? trim(value) : NULL;
}

static char *from_file(const json_t *credential, const char *path, struct pinfold_error *err)
{
	char *text __free = pinfold_file_read(AT_FDCWD, path, SOURCE_BYTES_MAX, NULL);
	const char *expression = pinfold_json_string(credential, "match");
	const char *key = pinfold_json_string(credential, "key"), *start;

	if (!text) {
		pinfold_error_errno(err, "can't read %s", path);
		return NULL;
	}
	start = pinfold_text_past_byte_order_mark(text);
	pinfold_error_set(err, *expression || *key ? "nothing in %s matches" : "%s is empty", path);
	if (*key)
		return look_up(key, path, start);
	return *expression ? extract(expression, start) : trim(start);
}

/* The PATH in the facts leaves out the project's own folders, where an agent may have put a "gh". */
char *pinfold_source_run(const struct pinfold_facts *facts, const char *command, int *status)
{
	char *folders __free = pinfold_strv_join(&facts->values[PINFOLD_FACT_PATH], ":");
	char *path __free = pinfold_text_quote(folders);
	char *script __free =
		pinfold_format("cd / && export PATH=%s && exec </dev/null 2>/dev/null || exit\n%s",
			       path, command);
	FILE *pipe = popen(script, "re");
	char *output = pipe ? pinfold_fd_read(fileno(pipe), SOURCE_BYTES_MAX, NULL) : NULL;

	*status = pipe ? pclose(pipe) : -1;
	return output;
}

static char *from_command(const json_t *credential, const struct pinfold_facts *facts,
			  struct pinfold_error *err)
{
	const char *command = pinfold_json_string(credential, "command");
	int status;
	char *output __free = pinfold_source_run(facts, command, &status);

	if (status || !output) {
		pinfold_error_set(err, "`%.200s` failed with status %d", command,
				  WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
		return NULL;
	}
	pinfold_error_set(err, "`%.200s` printed nothing", command);
	return trim(output);
}

int pinfold_source_find_value(const json_t *credential, const struct pinfold_facts *facts,
			      char **value, struct pinfold_error *err)
{
	const char *variable = pinfold_json_string(credential, "env");
	const char *name = *variable ? variable : pinfold_json_string(credential, "name");
	char *path __free = pinfold_source_path(credential, "file", facts);
	char *found __free = trim(getenv(variable) ?: "");

	pinfold_error_set(err, "the variable isn't set, or isn't exported");
	if (!found && path)
		found = from_file(credential, path, err);
	if (!found && json_object_get(credential, "command"))
		found = from_command(credential, facts, err);

	if (!found && !json_is_true(json_object_get(credential, "optional")))
		return pinfold_error_set(err, "no value for the credential %s: %s", name,
					 err->text);
	if (found && (strlen(found) > VALUE_BYTES_MAX || !pinfold_text_is_printable(found)))
		return pinfold_error_set(
			err, "the credential %s isn't one line of ASCII, of at most 16 KiB", name);
	*value = pinfold_take(found);
	return 0;
}

static void deny(struct pinfold_rulebook *book, const char *path, const char *suffix, bool quiet)
{
	struct pinfold_rule *rule =
		pinfold_rulebook_add(book, PINFOLD_RULE_DENY, PINFOLD_CREDENTIAL_FILE_RULE,
				     "it holds a credential, which only the proxy has");
	char *pattern __free = pinfold_glob_join(path, "");

	rule->quiet = quiet;
	pinfold_strv_take(&rule->paths, pinfold_format("%s%s", pattern, suffix));
}

/* A file of settings stays open unless it has the secret. An agent may look into it unasked. */
static void deny_file(const json_t *credential, const struct pinfold_facts *facts,
		      struct pinfold_rulebook *book, struct pinfold_strv *done)
{
	char *path __free = pinfold_source_path(credential, "file", facts);
	bool is_shared = json_object_get(credential, "match") || json_object_get(credential, "key");
	char *value __free = NULL;

	if (!path || pinfold_strv_contains(done, path))
		return;
	value = is_shared ? from_file(credential, path, &(struct pinfold_error){}) : NULL;
	if (!is_shared || value) {
		deny(book, path, "", is_shared);
		pinfold_strv_add(done, path);
	}
}

/* The suffix takes in the lock, and drafts and backups of the file. */
static void deny_login(const json_t *login, const struct pinfold_facts *facts,
		       struct pinfold_rulebook *book, struct pinfold_strv *done)
{
	char *path __free = pinfold_source_path(login, "file", facts);
	bool is_shared = !json_object_get(login, "refresh_token") &&
			 !json_object_get(login, "server");
	json_auto_t *content = NULL;

	if (!path || pinfold_strv_contains(done, path))
		return;
	content = is_shared ? pinfold_login_read(login, path) : NULL;
	if (!is_shared || content) {
		deny(book, path, "*", is_shared);
		pinfold_strv_add(done, path);
	}
}

void pinfold_sources_deny(const struct pinfold_policy *policy, const struct pinfold_facts *facts,
			  struct pinfold_rulebook *book)
{
	struct pinfold_strv files __strv = {}, logins __strv = {};
	json_t *credential;
	size_t i;

	json_array_foreach(policy->credentials, i, credential) {
		deny_file(credential, facts, book, &files);
		deny_login(json_object_get(credential, "login"), facts, book, &logins);
	}
}
