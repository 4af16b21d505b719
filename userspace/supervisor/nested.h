/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Protects the hooks of repositories beneath the workspace. The launch doesn't search for those:
 * each is found as the label first changes something in it.
 */
#ifndef PINFOLD_SUPERVISOR_NESTED_H
#define PINFOLD_SUPERVISOR_NESTED_H

#include "held/permit.h"
#include "keeper/call.h"
#include "supervisor/grants.h"

/* Starts out zeroed, but for the first three, which are borrowed. */
struct pinfold_nested {
	const struct pinfold_held_rules *rules;
	struct pinfold_grants *grants;
	int root;
	json_t *examined; /* a set of folders */
};

/* Returns 0; or -1, with ESTALE if the rules have changed and @call must be judged afresh. */
int pinfold_nested_examine(struct pinfold_nested *nested, const struct pinfold_kept_call *call,
			   struct pinfold_error *why);
/* Whether no later change in @folder will be examined. */
bool pinfold_nested_has_examined(const struct pinfold_nested *nested, const char *folder);
void pinfold_nested_clear(struct pinfold_nested *nested);

#endif
