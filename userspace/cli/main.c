// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "util/error.h"

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *arguments;
	const char *purpose;
};

static int help(int argc, char **argv);

static const struct command commands[] = {
	{ "run", pinfold_cmd_run,
	  "[--policy NAME|FILE]... [--mode MODE] [--name LABEL] [--workspace DIR]\n"
	  "           [--read PATH | --write PATH | --host HOST[:PORT] | --socket PATH]...\n"
	  "           [--hold PATH]... [--env VAR]... [--secret VAR]... [--ssh-agent] [--ask]\n"
	  "           [--credential VAR=HOST]...\n"
	  "           [--discard] [--notify] [--acp | --stream-json] -- COMMAND...",
	  "run a command in a new label" },
	{ "review", pinfold_cmd_review, "[--accept | --reject | --recover] [PATH...]",
	  "look at the protected files that a run wrote, and let them in or not" },
	{ "diff", pinfold_cmd_diff, "[LABEL] [--since TIME] [--stat] [-- PATH...]",
	  "show what a run changed, as a patch" },
	{ "undo", pinfold_cmd_undo, "[LABEL] [--since TIME] [--dry-run] [--yes] [-- PATH...]",
	  "take back what a run changed" },
	{ "redo", pinfold_cmd_redo, "[LABEL] [--dry-run] [--yes] [-- PATH...]",
	  "bring back what undo replaced" },
	{ "init", pinfold_cmd_init, "[--print] [--force]",
	  "write a first policy for this project" },
	{ "check", pinfold_cmd_check, "[--print] [--workspace DIR] [FILE|NAME]...",
	  "validate a policy, or print it merged" },
	{ "why", pinfold_cmd_why,
	  "[--policy NAME|FILE]... [--mode MODE] [--workspace DIR]\n"
	  "           (read|write|exec|connect TARGET... | request METHOD URL)",
	  "say how an access would be judged, and by which rule" },
	{ "shims", pinfold_cmd_shims, "[--remove | AGENT...]",
	  "confine agents whenever their names are typed" },
	{ "presets", pinfold_cmd_presets, "", "list the policies that have a name" },
	{ "clean", pinfold_cmd_clean, "[AGENT]...",
	  "remove this project's private state and caches, and all kept versions" },
	{ "tunnel", pinfold_cmd_tunnel, "HOST PORT",
	  "connect ssh through the proxy, inside a label" },
	{ "doctor", pinfold_cmd_doctor, "", "try a label, and say what this machine enforces" },
	{ "status", pinfold_cmd_status, "[--json]", "list the labels that are running" },
	{ "runs", pinfold_cmd_runs, "[--all] [--json]", "list past runs, and how they ended" },
	{ "log", pinfold_cmd_log,
	  "[LABEL | FILE | --replay FILE] [--follow] [--denied] [--json | --ocsf]",
	  "show a label's audit records" },
	{ "report", pinfold_cmd_report, "[LABEL | FILE] [--html FILE]",
	  "summarise what a label did" },
	{ "learn", pinfold_cmd_learn, "[LABEL | FILE]...",
	  "print the policy that these runs needed" },
	{ "allow", pinfold_cmd_allow,
	  "LABEL [--for TIME | --save]\n"
	  "           (--read PATH | --write PATH | --hold PATH | --host HOST[:PORT] | --socket PATH |\n"
	  "            --credential VAR=HOST)...",
	  "open something for a label that is running" },
	{ "approve", pinfold_cmd_approve, "[LABEL] [--follow | --list]",
	  "answer the questions of runs that use --ask" },
	{ "reload", pinfold_cmd_reload, "LABEL [--reset]",
	  "read a running label's policy files again" },
	{ "freeze", pinfold_cmd_freeze, "LABEL", "stop every process in a label" },
	{ "thaw", pinfold_cmd_thaw, "LABEL", "let a frozen label go on" },
	{ "kill", pinfold_cmd_kill, "LABEL", "kill every process in a label" },
	{ "load", pinfold_cmd_load,
	  "[--policy NAME|FILE]... --cgroup DIR [--user USER] [--workspace DIR]\n\t[--mode MODE] [--name LABEL]",
	  "confine a service or a container (root)" },
	{ "unload", pinfold_cmd_unload, "LABEL", "lift a loaded label (root)" },
	{ "help", help, "[COMMAND]", "show how a command is used" },
};

static const struct command *running;

static const struct command *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(commands[i].name, name))
			return &commands[i];
	pinfold_warn("'%s' is not a command; 'pinfold help' lists them", name);
	return NULL;
}

static int overview(int status)
{
	FILE *out = status ? stderr : stdout;

	fputs("usage: pinfold COMMAND [ARGUMENT]...\n\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].purpose);
	return status;
}

int pinfold_cmd_usage(int status)
{
	fprintf(status ? stderr : stdout, "usage: pinfold %s%s%s\n", running->name,
		*running->arguments ? " " : "", running->arguments);
	return status;
}

static int help(int argc, char **argv)
{
	if (argc < 2)
		return overview(EXIT_SUCCESS);
	running = find(argv[1]);
	return running ? pinfold_cmd_usage(EXIT_SUCCESS) : PINFOLD_EXIT_USAGE;
}

static int is_help(const char *argument)
{
	return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

static int dispatch(int argc, char **argv)
{
	if (!argc)
		return overview(PINFOLD_EXIT_USAGE);
	if (is_help(argv[0]))
		return overview(EXIT_SUCCESS);
	if (!strcmp(argv[0], "--version")) {
		puts("pinfold " PINFOLD_VERSION);
		return EXIT_SUCCESS;
	}
	running = find(argv[0]);
	if (!running)
		return PINFOLD_EXIT_USAGE;
	if (argc > 1 && is_help(argv[1]))
		return pinfold_cmd_usage(EXIT_SUCCESS);
	return running->run(argc, argv);
}

int main(int argc, char **argv)
{
	int status = dispatch(argc - 1, argv + 1);

	if (fflush(stdout) || ferror(stdout)) {
		pinfold_warn("can't write the output: %m");
		return status ?: EXIT_FAILURE;
	}
	return status;
}
