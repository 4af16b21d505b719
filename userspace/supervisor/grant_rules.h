/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one grant means for a generation of rules. */
#ifndef PINFOLD_SUPERVISOR_GRANT_RULES_H
#define PINFOLD_SUPERVISOR_GRANT_RULES_H

#include "survey/generation.h"

/*
 * The name under which the kernel judges the absolute @path, for a grant. Fails if the path
 * leads through a symbolic link that a label could have made. The caller frees the result.
 */
char *pinfold_grant_name_path(const struct pinfold_generation *generation,
			      const struct pinfold_context *context, const char *path,
			      struct pinfold_error *err);

/* In the functions below, a grant's path is the kernel's name. A folder's ends in a slash. */

/* Fails if a rule, or a taint or cut in the label's @state, would leave @grant with no effect. */
int pinfold_grant_vet(const struct pinfold_generation *generation, uint32_t state,
		      const struct pinfold_grant_spec *grant, struct pinfold_error *err);

/* Whether @generation already allows what @grant would. */
bool pinfold_grant_is_covered(const struct pinfold_generation *generation,
			      const struct pinfold_grant_spec *grant);

/* Adds the rule for @grant, which has been vetted, to a generation that isn't compiled yet. */
void pinfold_grant_add_rule(struct pinfold_generation *next,
			    const struct pinfold_grant_spec *grant);

#endif
