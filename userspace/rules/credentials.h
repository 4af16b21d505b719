/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A policy's credentials. Each is a JSON object with the keys of its entry in the policy file, and
 * always a "name". Lists are arrays of strings. It stays JSON all the way to the proxy.
 */
#ifndef PINFOLD_RULES_CREDENTIALS_H
#define PINFOLD_RULES_CREDENTIALS_H

#include <jansson.h>

#include "rules/host.h"
#include "util/error.h"
#include "util/strv.h"

#define PINFOLD_CREDENTIALS_MAX 64

/* In a request rule or under "repositories": the workspace's own repository. */
#define PINFOLD_REPO_VARIABLE "$REPO"

/* The rule that denies the files in which credentials lie. */
#define PINFOLD_CREDENTIAL_FILE_RULE "credential:file"

/*
 * Adds a copy of @entry to *@list, which may be NULL. If one there has the same variable, @entry
 * amends it: "hosts" and "deny" are joined, and any other key is replaced.
 */
void pinfold_credentials_add(json_t **list, const json_t *entry);

/* Returns a new entry for "NAME=HOST[,HOST]...", or NULL. No error quotes what may be a secret. */
json_t *pinfold_credential_from_flag(const char *word, const char *rule_name,
				     struct pinfold_error *err);

/* These return NULL, or what is wrong with @text. */
const char *pinfold_credential_check_host(const char *text);
const char *pinfold_credential_check_request(const char *text);

/*
 * Returns the new name of the placeholder for a value that lies at a "key" of a "file". Where a file
 * has one value twice, the first credential names it.
 */
char *pinfold_credential_place(const json_t *credential);

/* Whether it has a host, or a variable that may name one. */
bool pinfold_credential_goes_anywhere(const json_t *credential);

/* Adds each of the credential's hosts that @hosts doesn't spell the same already. */
void pinfold_credential_add_hosts(const json_t *credential, struct pinfold_hosts *hosts);

#endif
