// SPDX-License-Identifier: GPL-2.0-or-later
#include <getopt.h>

#include "cli/commands.h"
#include "cli/supervisor.h"
#include "credentials/placeholder.h"
#include "credentials/sources.h"
#include "supervisor/grants.h"
#include "util/alloc.h"
#include "util/duration.h"
#include "util/json.h"
#include "util/path.h"
#include "util/text.h"

enum {
	OPTION_FOR = 256,
	OPTION_SAVE,
	OPTION_GRANT, /* plus an enum pinfold_grant */
};

static const struct option options[] = {
	{ "for", required_argument, NULL, OPTION_FOR },
	{ "save", no_argument, NULL, OPTION_SAVE },
	{ "read", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_READ },
	{ "write", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_WRITE },
	{ "socket", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_SOCKET },
	{ "hold", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_HOLD },
	{ "host", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_HOST },
	{ "credential", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_CREDENTIAL },
	{},
};

static int add_grant(struct pinfold_buffer *words, enum pinfold_grant kind, const char *target,
		     struct pinfold_error *err)
{
	char *word __free = NULL;

	if (!*target)
		return pinfold_error_set(err, "a grant is empty");
	if (!pinfold_grant_takes_path(kind, target))
		word = pinfold_strdup(target);
	else
		word = pinfold_path_typed(target, getenv("HOME"));
	if (!word)
		return pinfold_error_errno(err, "can't find the current folder");
	pinfold_buffer_add_word(words, pinfold_grant_name(kind));
	pinfold_buffer_add_word(words, word);
	return 0;
}

/* The value comes from this command's environment, since the run's may not have it. */
static int add_value(json_t *values, const char *word, struct pinfold_error *err)
{
	json_auto_t *credential = pinfold_credential_from_flag(word, "", err);
	char *value __free = NULL;

	if (!credential ||
	    pinfold_source_find_value(credential, &(struct pinfold_facts){}, &value, err))
		return -1;
	return json_object_set_new(values, pinfold_json_string(credential, "env"),
				   json_string(value));
}

/* For a tool that won't start without a value. The proxy adds the credential for any other. */
static void print_placeholders(json_t *values)
{
	const char *variable;
	json_t *value;

	json_object_foreach(values, variable, value) {
		char *placeholder __free = pinfold_placeholder_make(variable,
								    json_string_value(value));
		char *quoted __free = pinfold_text_quote(placeholder);

		printf("%s=%s\n", variable, quoted);
	}
}

static int allow(const char *name, const struct pinfold_buffer *grants, struct pinfold_term term,
		 json_t *values, struct pinfold_error *err)
{
	json_auto_t *status = pinfold_control_find(name, err);
	json_auto_t *result = NULL;

	if (!status)
		return -1;
	if (!json_object_get(status, "pid"))
		return pinfold_error_set(
			err,
			"that label was loaded, not run: edit its policy, then 'pinfold reload'");
	result = pinfold_supervisor_call(status,
					 json_pack("{ss si sb sO}", "op", "allow", "seconds",
						   term.seconds, "save", term.save, "values",
						   values),
					 grants, err);
	if (result)
		print_placeholders(values);
	return result ? 0 : -1;
}

int pinfold_cmd_allow(int argc, char **argv)
{
	struct pinfold_buffer grants __buffer = {};
	json_auto_t *values = pinfold_must(json_object());
	struct pinfold_term term = {};
	struct pinfold_error err;
	int option;

	while ((option = getopt_long(argc, argv, "", options, NULL)) != -1) {
		if (option == OPTION_SAVE) {
			term.save = true;
		} else if (option == OPTION_FOR) {
			int seconds = pinfold_duration_parse(optarg);

			term.seconds = seconds;
			if (seconds > 0 && seconds <= PINFOLD_GRANT_SECONDS_MAX)
				continue;
			pinfold_warn("--for takes " PINFOLD_DURATION_HINT ", up to 7d");
			return PINFOLD_EXIT_USAGE;
		} else if (option < OPTION_GRANT) {
			return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
		} else if (add_grant(&grants, option - OPTION_GRANT, optarg, &err) ||
			   (option == OPTION_GRANT + PINFOLD_GRANT_CREDENTIAL &&
			    add_value(values, optarg, &err))) {
			return pinfold_error_print(&err);
		}
	}
	if (argc - optind != 1 || !grants.length || (term.save && term.seconds))
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	return allow(argv[optind], &grants, term, values, &err) ? pinfold_error_print(&err) :
								  EXIT_SUCCESS;
}
