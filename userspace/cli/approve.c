// SPDX-License-Identifier: GPL-2.0-or-later
#include <getopt.h>
#include <string.h>
#include <termios.h>

#include "cli/commands.h"
#include "cli/supervisor.h"
#include "supervisor/approvals.h"
#include "util/alloc.h"
#include "util/json.h"

#define FOLLOW_US 300000

static json_t *find_labels(const char *name, struct pinfold_error *err)
{
	json_t *label;

	if (!name)
		return pinfold_control_status(err);
	label = pinfold_control_find(name, err);
	return label ? json_pack("[o]", label) : NULL;
}

/* Returns the waiting prompts. Each has the status of its label added, as "label". */
static json_t *gather(const char *name, struct pinfold_error *err)
{
	json_auto_t *labels = find_labels(name, err);
	json_auto_t *all = json_array();
	json_t *label, *prompt;
	size_t i, j;

	json_array_foreach(labels, i, label) {
		bool asks = json_is_true(json_object_get(json_object_get(label, "about"), "ask"));
		json_auto_t *prompts = NULL;

		if (asks)
			prompts = pinfold_supervisor_call(label, json_pack("{ss}", "op", "list"),
							  NULL, err);
		else
			pinfold_error_set(err, "%s was not started with --ask", name ?: "");
		if (!prompts && name)
			return NULL;
		json_array_foreach(prompts, j, prompt) {
			json_object_set(prompt, "label", label);
			json_array_append(all, prompt);
		}
	}
	return labels ? json_incref(all) : NULL;
}

static void show(const json_t *prompt)
{
	json_int_t calls = pinfold_json_integer(prompt, "calls");

	printf("%s: %s wants to\n    %s\n  ",
	       pinfold_json_string(json_object_get(prompt, "label"), "label"),
	       pinfold_json_string(prompt, "who"), pinfold_json_string(prompt, "access"));
	if (calls > 1)
		printf("%lld calls wait; ", calls);
	printf("%lld s left; run and always mean %s\n", pinfold_json_integer(prompt, "seconds"),
	       pinfold_json_string(prompt, "grants"));
}

/* Returns NULL at the end of the input. */
static const char *read_choice(void)
{
	static const char *const names[] = { PINFOLD_CHOICE_NAMES };
	char *line __free = NULL;
	size_t size = 0;

	/* What was typed before the prompt was shown is no answer to it. */
	tcflush(STDIN_FILENO, TCIFLUSH);
	for (;;) {
		char *rest, *word;

		fputs("  [o]nce, for this [r]un, [a]lways, or [n]o? ", stdout);
		fflush(stdout);
		if (getline(&line, &size, stdin) < 0) {
			putchar('\n');
			return NULL;
		}
		if (!isatty(STDIN_FILENO))
			putchar('\n');
		word = strtok_r(line, " \t\r\n", &rest);
		for (size_t i = 0; word && i < ARRAY_SIZE(names); i++)
			if (!strncasecmp(word, names[i], strlen(word)))
				return names[i];
	}
}

static int send_choice(const json_t *prompt, const char *choice, struct pinfold_error *err)
{
	json_t *header = json_pack("{ss sI ss}", "op", "answer", "id",
				   pinfold_json_integer(prompt, "id"), "choice", choice);
	json_auto_t *result = pinfold_supervisor_call(json_object_get(prompt, "label"), header,
						      NULL, err);

	return result ? 0 : -1;
}

/* One answer may settle other prompts too, so they are gathered again after each. */
static int converse(const char *name, bool follow)
{
	int status = EXIT_SUCCESS;
	struct pinfold_error err;

	for (bool first = true;; first = false) {
		json_auto_t *prompts = gather(name, &err);
		const json_t *prompt = json_array_get(prompts, 0);
		const char *choice;

		/* The last answer may have ended the run, which is no error. */
		if (!prompts)
			return first ? pinfold_error_print(&err) : status;
		if (!prompt && first)
			pinfold_warn("nothing is waiting%s", follow ? " yet" : "");
		if (!prompt && !follow)
			return status;
		if (!prompt) {
			usleep(FOLLOW_US);
			continue;
		}
		show(prompt);
		choice = read_choice();
		if (!choice)
			return status;
		if (send_choice(prompt, choice, &err))
			status = pinfold_error_print(&err);
	}
}

static int list_waiting(const char *name)
{
	struct pinfold_error err;
	json_auto_t *prompts = gather(name, &err);
	json_t *prompt;
	size_t i;

	json_array_foreach(prompts, i, prompt)
		show(prompt);
	return prompts ? EXIT_SUCCESS : pinfold_error_print(&err);
}

int pinfold_cmd_approve(int argc, char **argv)
{
	int list = 0, follow = 0, option;
	const struct option options[] = {
		{ "list", no_argument, &list, 1 },
		{ "follow", no_argument, &follow, 1 },
		{},
	};

	while (!(option = getopt_long(argc, argv, "", options, NULL)))
		continue;
	if (option != -1 || argc - optind > 1 || (list && follow))
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	return list ? list_waiting(argv[optind]) : converse(argv[optind], follow);
}
