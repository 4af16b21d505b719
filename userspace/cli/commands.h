/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The subcommands. argv[0] is the subcommand's name, and the result is the exit status. */
#ifndef PINFOLD_CLI_COMMANDS_H
#define PINFOLD_CLI_COMMANDS_H

#define PINFOLD_EXIT_USAGE 2

/* Prints the usage of the running subcommand: on stdout if @status is 0. Returns @status. */
int pinfold_cmd_usage(int status);
int pinfold_cmd_check(int argc, char **argv);
int pinfold_cmd_clean(int argc, char **argv);
int pinfold_cmd_doctor(int argc, char **argv);
int pinfold_cmd_init(int argc, char **argv);
int pinfold_cmd_presets(int argc, char **argv);
int pinfold_cmd_review(int argc, char **argv);
int pinfold_cmd_run(int argc, char **argv);
int pinfold_cmd_tunnel(int argc, char **argv);
int pinfold_cmd_why(int argc, char **argv);

int pinfold_cmd_runs(int argc, char **argv);
int pinfold_cmd_shims(int argc, char **argv);
int pinfold_cmd_status(int argc, char **argv);
int pinfold_cmd_log(int argc, char **argv);
int pinfold_cmd_learn(int argc, char **argv);
int pinfold_cmd_report(int argc, char **argv);
int pinfold_cmd_diff(int argc, char **argv);
int pinfold_cmd_undo(int argc, char **argv);
int pinfold_cmd_redo(int argc, char **argv);
int pinfold_cmd_allow(int argc, char **argv);
int pinfold_cmd_approve(int argc, char **argv);
int pinfold_cmd_reload(int argc, char **argv);
int pinfold_cmd_freeze(int argc, char **argv);
int pinfold_cmd_thaw(int argc, char **argv);
int pinfold_cmd_kill(int argc, char **argv);
int pinfold_cmd_load(int argc, char **argv);
int pinfold_cmd_unload(int argc, char **argv);

#endif
