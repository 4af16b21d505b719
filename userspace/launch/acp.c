// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/acp.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define MEMORY_MAX (2UL << 30) /* the agent chooses how long a line is */
#define ESCAPE_BYTES 6
#define HIGH "89abAB"
#define LOW "cdefCDEF"
#define METHOD_NOT_FOUND (-32601)

/* These only show something to the user, or ask them. */
static const char *const harmless[] = { "session/update", "session/request_permission",
					"$/cancel_request" };

static FILE *to_agent;

static void put(FILE *stream, const json_t *message)
{
	char *line __free = pinfold_must(json_dumps(message, JSON_COMPACT));

	fprintf(stream, "%s\n", line);
	fflush(stream);
}

static void *relay_editor(void *unused __maybe_unused)
{
	char *line __free = NULL;
	size_t size = 0;

	while (getline(&line, &size, stdin) > 0) {
		json_auto_t *message = json_loads(line, 0, NULL);

		if (strcmp(pinfold_json_string(message, "method"), "initialize")) {
			fputs(line, to_agent);
			fflush(to_agent);
			continue;
		}
		json_object_set_new(json_object_get(message, "params"), "clientCapabilities",
				    json_pack("{s{sb sb} sb}", "fs", "readTextFile", false,
					      "writeTextFile", false, "terminal", false));
		put(to_agent, message);
	}
	/* The other thread may still use the stream, so only its pipe is closed. */
	dup2(open("/dev/null", O_WRONLY), fileno(to_agent));
	return NULL;
}

/* A way to log in may name a command, for the editor to run in a terminal. */
static void drop_login_commands(json_t *result)
{
	json_t *ways = json_object_get(result, "authMethods"), *way;
	size_t i;

	json_array_foreach(ways, i, way)
		json_array_set_new(ways, i,
				   json_pack("{ss ss ss}", "id", pinfold_json_string(way, "id"),
					     "name", pinfold_json_string(way, "name"),
					     "description",
					     pinfold_json_string(way, "description")));
}

static bool may_pass(const json_t *message)
{
	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		if (!strcmp(pinfold_json_string(message, "method"), harmless[i]))
			return true;
	return json_is_object(message) && !json_object_get(message, "method");
}

static void refuse(const json_t *message)
{
	json_auto_t *reply =
		json_pack("{ss sO s{si ss}}", "jsonrpc", "2.0", "id",
			  json_object_get(message, "id"), "error", "code", METHOD_NOT_FOUND,
			  "message",
			  "Pinfold lets the editor do nothing for the agent; do it in the label");

	if (reply)
		put(to_agent, reply);
	else if (!message)
		pinfold_warn(
			"the agent wrote a line that isn't JSON, and the editor doesn't get it");
}

/* Whether @at begins with the escape of a surrogate whose second digit is among @digits. */
static bool is_surrogate(const char *at, const char *digits)
{
	return strnlen(at, ESCAPE_BYTES) == ESCAPE_BYTES && !strncasecmp(at, "\\ud", 3) &&
	       strchr(digits, at[3]);
}

/* JavaScript writes half of a pair when it cuts a text there, and Jansson refuses that. */
static void mend_surrogates(char *line)
{
	for (char *at = line; (at = strchr(at, '\\')) && at[1]; at += 2) {
		if (is_surrogate(at, HIGH) && is_surrogate(at + ESCAPE_BYTES, LOW))
			at += ESCAPE_BYTES;
		else if (is_surrogate(at, HIGH LOW))
			memcpy(at, "\\ufffd", ESCAPE_BYTES);
	}
}

/* Each message is written anew, so that the editor can't read it differently. */
static void relay_agent(FILE *from_agent)
{
	char *line __free = NULL;
	size_t size = 0;

	while (getline(&line, &size, from_agent) > 0) {
		json_auto_t *message = NULL;

		mend_surrogates(line);
		message = json_loads(line, JSON_ALLOW_NUL, NULL);
		drop_login_commands(json_object_get(message, "result"));
		if (may_pass(message))
			put(stdout, message);
		else
			refuse(message);
	}
}

static void __attribute__((noreturn)) filter(int input, int output)
{
	pthread_t editor;

	signal(SIGPIPE, SIG_IGN);
	setrlimit(RLIMIT_DATA, &(struct rlimit){ MEMORY_MAX, MEMORY_MAX });
	to_agent = pinfold_must(fdopen(input, "w"));
	if (pthread_create(&editor, NULL, relay_editor, NULL))
		_exit(EXIT_FAILURE);
	relay_agent(pinfold_must(fdopen(output, "r")));
	_exit(EXIT_SUCCESS);
}

int pinfold_acp_interpose(struct pinfold_error *err)
{
	int input[2], output[2];
	pid_t child;

	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
		return pinfold_error_errno(err, "can't make a pipe");
	child = fork();
	if (child < 0)
		return pinfold_error_errno(err, "can't start the editor's filter");
	if (!child) {
		close(input[0]);
		close(output[1]);
		filter(input[1], output[0]);
	}
	dup2(input[0], STDIN_FILENO);
	dup2(output[1], STDOUT_FILENO);
	for (size_t i = 0; i < ARRAY_SIZE(input); i++) {
		close(input[i]);
		close(output[i]);
	}
	return 0;
}
