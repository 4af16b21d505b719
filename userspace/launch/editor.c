// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/editor.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "util/alloc.h"
#include "util/text.h"

#define MEMORY_MAX (2UL << 30) /* the agent chooses how long a line is */
#define ESCAPE_BYTES 6
#define HIGH "89abAB"
#define LOW "cdefCDEF"
#define REFUSAL "Pinfold lets the editor do nothing for the agent; do it in the label"

static const struct pinfold_editor_protocol *protocol;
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

		if (protocol->withdraw(message)) {
			put(to_agent, message);
		} else {
			fputs(line, to_agent);
			fflush(to_agent);
		}
	}
	/* The other thread may still use the stream, so only its pipe is closed. */
	dup2(open("/dev/null", O_WRONLY), fileno(to_agent));
	return NULL;
}

static void refuse(const json_t *message)
{
	json_auto_t *reply = protocol->refuse(message, REFUSAL);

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
		/* JavaScript writes numbers of up to 21 digits as integers. */
		message = json_loads(line, JSON_ALLOW_NUL, NULL) ?:
				  json_loads(line, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
		if (json_is_object(message) && protocol->admit(message))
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

int pinfold_editor_interpose(const struct pinfold_editor_protocol *spoken,
			     struct pinfold_error *err)
{
	int input[2], output[2];
	pid_t child;

	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC))
		return pinfold_error_errno(err, "can't make a pipe");
	child = fork();
	if (child < 0)
		return pinfold_error_errno(err, "can't start the editor's filter");
	if (!child) {
		protocol = spoken;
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
