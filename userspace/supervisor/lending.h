/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The credentials that a run lends to its label. The supervisor finds their values once, gives the
 * label placeholders, and gives the proxy the rest, in the form of intercept/vault.h.
 */
#ifndef PINFOLD_SUPERVISOR_LENDING_H
#define PINFOLD_SUPERVISOR_LENDING_H

#include "rules/policy.h"
#include "supervisor/trust_files.h"

/* Starts out zeroed, but for @facts. */
struct pinfold_lending {
	const struct pinfold_facts *facts;
	struct pinfold_trust trust;
	json_t *passed; /* an array of the real values that the label is given on purpose */

	/* private */
	json_t *values; /* by their source; null for one that has none, or that is passed */
	json_t *placed; /* the set of variables in which the label has a placeholder */
	json_t *remotes;
	bool has_resolved;
};

/* @env is the label's so far, which may name roots of its own. */
int pinfold_lending_open(struct pinfold_lending *lending, const struct pinfold_strv *env,
			 struct pinfold_error *err);

/* The label gets @variable as it is, so no credential of that name is lent. @value may be NULL. */
void pinfold_lending_pass(struct pinfold_lending *lending, const char *variable, const char *value);

/* Gives @variable a value for a live grant, in place of any that the launch found. */
void pinfold_lending_offer(struct pinfold_lending *lending, const char *variable,
			   const char *value);

/* Notes that the label has the placeholder for @credential in its variable. */
void pinfold_lending_place(struct pinfold_lending *lending, const json_t *credential);

/* Returns a new array of those credentials of @policy that have a value, or NULL. */
json_t *pinfold_lending_resolve(struct pinfold_lending *lending,
				const struct pinfold_policy *policy, struct pinfold_error *err);

void pinfold_lending_close(struct pinfold_lending *lending);

#endif
