// SPDX-License-Identifier: GPL-2.0-or-later
#include "launch/run.h"

#include <getopt.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "launch/editor.h"
#include "util/alloc.h"

enum {
	OPTION_POLICY = 256,
	OPTION_MODE,
	OPTION_NAME,
	OPTION_WORKSPACE,
	OPTION_ENV,
	OPTION_SECRET,
	OPTION_SSH_AGENT,
	OPTION_ASK,
	OPTION_DISCARD,
	OPTION_NOTIFY,
	OPTION_ACP,
	OPTION_STREAM_JSON,
	OPTION_GRANT, /* plus an enum pinfold_grant */
};

static const struct option long_options[] = {
	{ "policy", required_argument, NULL, OPTION_POLICY },
	{ "mode", required_argument, NULL, OPTION_MODE },
	{ "name", required_argument, NULL, OPTION_NAME },
	{ "workspace", required_argument, NULL, OPTION_WORKSPACE },
	{ "env", required_argument, NULL, OPTION_ENV },
	{ "secret", required_argument, NULL, OPTION_SECRET },
	{ "ssh-agent", no_argument, NULL, OPTION_SSH_AGENT },
	{ "ask", no_argument, NULL, OPTION_ASK },
	{ "discard", no_argument, NULL, OPTION_DISCARD },
	{ "notify", no_argument, NULL, OPTION_NOTIFY },
	{ "acp", no_argument, NULL, OPTION_ACP },
	{ "stream-json", no_argument, NULL, OPTION_STREAM_JSON },
	{ "read", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_READ },
	{ "write", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_WRITE },
	{ "socket", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_SOCKET },
	{ "hold", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_HOLD },
	{ "host", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_HOST },
	{ "credential", required_argument, NULL, OPTION_GRANT + PINFOLD_GRANT_CREDENTIAL },
	{},
};

struct command_line {
	struct pinfold_run_options options;
	struct pinfold_strv policies;
	struct pinfold_grant_spec *grants;
	size_t grant_count;
	const struct pinfold_editor_protocol *editor;
};

static void clear(struct command_line *line)
{
	pinfold_strv_clear(&line->options.keep);
	pinfold_strv_clear(&line->options.secret);
	pinfold_strv_clear(&line->policies);
	free(line->grants);
}

static int lend_ssh_agent(struct command_line *line)
{
	const char *socket = getenv("SSH_AUTH_SOCK");
	struct stat st;

	/* A grant for a folder would open every socket in it. */
	if (!socket || stat(socket, &st) || !S_ISSOCK(st.st_mode)) {
		pinfold_warn("--ssh-agent needs a running agent: SSH_AUTH_SOCK names no socket");
		return -1;
	}
	pinfold_strv_add(&line->policies, "ssh-agent");
	*pinfold_append(line->grants, line->grant_count) =
		(struct pinfold_grant_spec){ PINFOLD_GRANT_SOCKET, socket };
	return 0;
}

static int take_option(struct command_line *line, int option, const char *word)
{
	switch (option) {
	case ':':
		pinfold_warn("%s needs a value", word);
		return -1;
	case '?':
		pinfold_warn("%s is not an option of run", word);
		return -1;
	case OPTION_POLICY:
		pinfold_strv_add(&line->policies, optarg);
		break;
	case OPTION_MODE:
		line->options.setup.mode = optarg;
		break;
	case OPTION_NAME:
		line->options.name = optarg;
		break;
	case OPTION_WORKSPACE:
		line->options.setup.workspace = optarg;
		break;
	case OPTION_ENV:
		pinfold_strv_add(&line->options.keep, optarg);
		break;
	case OPTION_SECRET:
		pinfold_strv_add(&line->options.secret, optarg);
		break;
	case OPTION_ASK:
		line->options.ask = true;
		break;
	case OPTION_DISCARD:
		line->options.discard = true;
		break;
	case OPTION_NOTIFY:
		line->options.notify = true;
		break;
	case OPTION_ACP:
	case OPTION_STREAM_JSON:
		line->editor = option == OPTION_ACP ? &pinfold_editor_acp :
						      &pinfold_editor_stream_json;
		line->options.notify = true;
		break;
	case OPTION_SSH_AGENT:
		return lend_ssh_agent(line);
	default:
		*pinfold_append(line->grants, line->grant_count) =
			(struct pinfold_grant_spec){ option - OPTION_GRANT, optarg };
	}
	return 0;
}

int pinfold_cmd_run(int argc, char **argv)
{
	struct command_line line __cleanup(clear) = {};
	struct pinfold_setup_options *setup = &line.options.setup;
	struct pinfold_error err;
	int option;

	for (int at = 1; (option = getopt_long(argc, argv, "+:", long_options, NULL)) != -1;
	     at = optind)
		if (take_option(&line, option, argv[at]))
			return pinfold_cmd_usage(PINFOLD_EXIT_FAILED);
	if (optind == argc) {
		pinfold_warn("there is no command to run");
		return pinfold_cmd_usage(PINFOLD_EXIT_FAILED);
	}

	if (line.editor && pinfold_editor_interpose(line.editor, &err)) {
		pinfold_error_print(&err);
		return PINFOLD_EXIT_FAILED;
	}
	line.options.command = argv + optind;
	setup->purpose = PINFOLD_PURPOSE_RUN;
	setup->command = argv[optind];
	setup->policies = &line.policies;
	setup->grants = line.grants;
	setup->grant_count = line.grant_count;
	return pinfold_run_command(&line.options);
}
