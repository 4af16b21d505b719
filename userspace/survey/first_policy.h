/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The policy that `pinfold init` writes for a project: what it finds, and its text. */
#ifndef PINFOLD_SURVEY_FIRST_POLICY_H
#define PINFOLD_SURVEY_FIRST_POLICY_H

#include "rules/facts.h"
#include "survey/found_registries.h"

/* Starts out zeroed, but for the first two members. */
struct pinfold_first_policy {
	const struct pinfold_facts *facts;
	const char *path;
	struct pinfold_registries registries;
	struct pinfold_strv presets;
	struct pinfold_strv unplaced; /* presets for which no registry was found */
	struct pinfold_buffer text;
};

/* Fills in all but the text. */
void pinfold_first_policy_look(struct pinfold_first_policy *draft);
void pinfold_first_policy_write(struct pinfold_first_policy *draft);
void pinfold_first_policy_clear(struct pinfold_first_policy *draft);

/* Returns the new path, beside the policy, of the stand-in for the file at @place. */
char *pinfold_first_policy_beside(const struct pinfold_first_policy *draft, const char *place);

#endif
