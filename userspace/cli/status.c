// SPDX-License-Identifier: GPL-2.0-or-later
#include <pwd.h>
#include <sys/param.h>

#include "cli/commands.h"
#include "control/client.h"
#include "survey/survey.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"
#include "versions/store.h"

static char *describe_state(json_t *label)
{
	static const char *const flags[] = { "frozen", "stopped", "tainted", "cut", "ended" };
	struct pinfold_strv states __strv = {};

	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (json_is_true(json_object_get(label, flags[i])))
			pinfold_strv_add(&states, flags[i]);
	if (!states.count && json_object_get(label, "pid") && !json_object_get(label, "supervisor"))
		pinfold_strv_add(&states, "orphaned");
	return states.count ? pinfold_strv_join(&states, ",") : pinfold_strdup("running");
}

static char *describe_subject(json_t *label)
{
	json_t *argv = json_object_get(json_object_get(label, "about"), "argv");

	return json_array_size(argv) ? pinfold_json_quote_words(argv) :
				       pinfold_text_quote(pinfold_json_string(label, "cgroup"));
}

static void print_label(json_t *label, int width)
{
	uid_t uid = pinfold_json_integer(label, "uid");
	struct passwd *account = getpwuid(uid);
	char *user __free = account ? pinfold_strdup(account->pw_name) : pinfold_format("%u", uid);
	char *subject __free = describe_subject(label);
	char *state __free = describe_state(label);

	printf("%-*s  %-8s  %-9s  %-8s  %7lld  %s\n", width, pinfold_json_string(label, "label"),
	       user, pinfold_json_string(label, "mode"), state,
	       pinfold_json_integer(label, "events"), subject);
}

static void print_table(json_t *labels)
{
	size_t i, width = strlen("LABEL");
	json_t *label;

	json_array_foreach(labels, i, label)
		width = MAX(width, strlen(pinfold_json_string(label, "label")));
	printf("%-*s  USER      MODE       STATE      EVENTS  CONFINES\n", (int)width, "LABEL");
	json_array_foreach(labels, i, label)
		print_label(label, width);
}

static void print_store(void)
{
	struct pinfold_facts facts __cleanup(pinfold_facts_release) = {};
	char *size __free = NULL, *shown __free = NULL;
	struct pinfold_error ignored;
	char *store __free = pinfold_caller_store(&facts, &ignored);
	uint64_t bytes = store ? pinfold_store_size(store) : 0;

	if (!bytes)
		return;
	size = pinfold_text_size(bytes);
	shown = pinfold_text_quote(store);
	printf("\nKept versions take %s in %s\n", size, shown);
}

int pinfold_cmd_status(int argc, char **argv)
{
	bool as_json = argc == 2 && !strcmp(argv[1], "--json");
	json_auto_t *labels = NULL;
	struct pinfold_error err;

	if (argc > 1 && !as_json)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	labels = pinfold_control_status(&err);
	if (!labels)
		return pinfold_error_print(&err);
	if (as_json) {
		json_dumpf(labels, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
		putchar('\n');
		return EXIT_SUCCESS;
	}
	if (json_array_size(labels))
		print_table(labels);
	else
		puts("Pinfold is active, and no label is running.");
	print_store();
	return EXIT_SUCCESS;
}
