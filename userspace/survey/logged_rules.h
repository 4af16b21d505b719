/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Rebuilds the rules of a logged label, as closely as today's policy files allow. */
#ifndef PINFOLD_SURVEY_LOGGED_RULES_H
#define PINFOLD_SURVEY_LOGGED_RULES_H

#include "rules/policy.h"

/* Starts out zeroed. */
struct pinfold_logged_rules {
	struct pinfold_facts facts;
	struct pinfold_rulebook book;
	struct pinfold_strv names; /* its policies that still exist by name, except base */
	struct pinfold_strv files; /* its other policy files that still exist */
};

/* Takes the fields of the "start" record, or NULL if the log has lost it. */
int pinfold_logged_rules_load(struct pinfold_logged_rules *logged, const json_t *start,
			      struct pinfold_error *err);
void pinfold_logged_rules_release(struct pinfold_logged_rules *logged);

/* Returns a new, short form of @path: from the workspace or from "~", if it lies there. */
char *pinfold_logged_rules_shorten(const struct pinfold_logged_rules *logged, const char *path);

#endif
