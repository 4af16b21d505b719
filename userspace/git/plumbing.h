/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asks git about its own files, in ways that run nothing that a repository configures. */
#ifndef PINFOLD_GIT_PLUMBING_H
#define PINFOLD_GIT_PLUMBING_H

#include "util/strv.h"

/*
 * Runs the system's git on the repository at @git_dir, or on none if that is
 * NULL, with @input as its standard input unless that is -1. Only for plumbing
 * that runs no filter. Returns what it printed, or NULL if it failed:
 * with ETIMEDOUT if it was killed, as it is after five seconds.
 */
char *pinfold_git_query(const char *git_dir, const char *const *args, int input, size_t *size);

/* For plumbing whose input or output is too long for a query. */
struct pinfold_git_call {
	const char *git_dir;
	int input, output, errors; /* the first and the last may be -1 */
	unsigned int seconds; /* after which it is killed; 0: never */
};

pid_t pinfold_git_start(const struct pinfold_git_call *call, const char *const *args);
/* Takes -1 for a start that failed. Fails with errno set: to ENOEXEC if there is no git. */
int pinfold_git_wait(pid_t pid);

/*
 * Adds each entry of the configuration that @fd reads to @entries, as "KEY\nVALUE"
 * or as "KEY" alone. Includes are not followed. Returns 0, or -1 if git rejects it.
 */
int pinfold_git_read_config(int fd, struct pinfold_strv *entries);
int pinfold_git_parse_config(const char *text, size_t size, struct pinfold_strv *entries);

/* The last value that @entries give to @key, or NULL. */
const char *pinfold_git_config_value(const struct pinfold_strv *entries, const char *key);

#define PINFOLD_GIT_SHA1_SIZE 20
#define PINFOLD_GIT_SHA256_SIZE 32

/* The bytes of an object's name, in the repository that has this configuration. */
size_t pinfold_git_hash_size(const struct pinfold_strv *entries);

/* Whether the caller's own settings have safe.bareRepository=explicit; -1 if there is no git. */
int pinfold_git_ignores_bare_repositories(void);

#endif
