/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The credentials that one run's proxy holds, and what it has learnt while using them.
 *
 * Each is its entry in the policy, with the lists of credentials/repositories.h, and with:
 *
 *	value	the secret, unless it is a login, whose paths are absolute
 *	adds	true if the label has no placeholder for it, so that the proxy adds it unasked
 */
#ifndef PINFOLD_INTERCEPT_VAULT_H
#define PINFOLD_INTERCEPT_VAULT_H

#include <jansson.h>

#include "rules/policy.h"

/* Starts out zeroed. */
struct pinfold_vault {
	const struct pinfold_policy *policy;
	json_t *passed; /* an array of the real values that the label was given on purpose */
	json_t *known; /* a set: refs that the run made, and the objects of its own repository */
	size_t gathered; /* bytes of bodies that wait for a verdict */
	unsigned int renewals; /* that have been sent, and whose reply hasn't been saved */

	/* private */
	json_t *credentials;
	struct pinfold_hosts *hosts; /* for each */
};

/* Borrows @policy. A request that is under way keeps the credentials that it began with. */
void pinfold_vault_set(struct pinfold_vault *vault, const struct pinfold_policy *policy,
		       json_t *credentials, json_t *passed);
void pinfold_vault_clear(struct pinfold_vault *vault);

/* Returns a new array of the credentials for that server, or NULL if there are none. */
json_t *pinfold_vault_find(const struct pinfold_vault *vault, const struct pinfold_host *host,
			   uint16_t port);

/*
 * The secrets of @credential, by the names of their placeholders. A login's file is read again if
 * it has changed, since the agent outside and other runs renew it too.
 */
json_t *pinfold_vault_secrets(json_t *credential);

/* Takes a login's secrets from @content, which may be newer than its file. */
void pinfold_vault_take_login(json_t *credential, json_t *content);

#endif
