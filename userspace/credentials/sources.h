/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds a credential's value, outside the label: in a variable, a file, or a command's output. */
#ifndef PINFOLD_CREDENTIALS_SOURCES_H
#define PINFOLD_CREDENTIALS_SOURCES_H

#include "rules/credentials.h"
#include "rules/policy.h"

/*
 * Sets *@value, which the caller frees. If no source has one, that is NULL for an optional
 * credential, and an error for any other. Not for a login.
 */
int pinfold_source_find_value(const json_t *credential, const struct pinfold_facts *facts,
			      char **value, struct pinfold_error *err);

/*
 * Runs the shell's @command away from the project. Returns its new output, or NULL past 1 MiB, and
 * sets *@status as pclose() gives it.
 */
char *pinfold_source_run(const struct pinfold_facts *facts, const char *command, int *status);

/* Returns the absolute path at @key of a credential or its login, or NULL. The caller frees it. */
char *pinfold_source_path(const json_t *owner, const char *key, const struct pinfold_facts *facts);

/* Adds rules that deny the files in which the credentials of @policy lie. Runs no command. */
void pinfold_sources_deny(const struct pinfold_policy *policy, const struct pinfold_facts *facts,
			  struct pinfold_rulebook *book);

#endif
