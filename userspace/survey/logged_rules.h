/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules of a label that has a log, as near as the policies on this machine give them now. */
#ifndef PINFOLD_SURVEY_LOGGED_RULES_H
#define PINFOLD_SURVEY_LOGGED_RULES_H

#include "rules/policy.h"

/* Starts out zeroed. */
struct pinfold_logged_rules {
	struct pinfold_facts facts;
	struct pinfold_rulebook book;
	struct pinfold_strv
		names; /* of its policies that can still be given by name, but for base */
	struct pinfold_strv files; /* of its other policies that are still there */
};

/* Takes the fields of the "start" record, or NULL if the log has lost it. */
int pinfold_logged_rules_load(struct pinfold_logged_rules *logged, const json_t *start,
			      struct pinfold_error *err);
void pinfold_logged_rules_release(struct pinfold_logged_rules *logged);

/* Returns a new, short form of @path: from the workspace or from "~", if it lies there. */
char *pinfold_logged_rules_shorten(const struct pinfold_logged_rules *logged, const char *path);

#endif
