/* SPDX-License-Identifier: GPL-2.0-only */
/* The rules of a label that has a log, as near as the policies on this machine give them now. */
#ifndef PINFOLD_SITE_PAST_H
#define PINFOLD_SITE_PAST_H

#include "policy/policy.h"

/* Starts out zeroed. */
struct pinfold_past {
	struct pinfold_site site;
	struct pinfold_rulebook book;
	struct pinfold_strv
		names; /* of its policies that can still be given by name, but for base */
	struct pinfold_strv files; /* of its other policies that are still there */
};

/* Takes the fields of the "start" record, or NULL if the log has lost it. */
int pinfold_past_load(struct pinfold_past *past, const json_t *start, struct pinfold_error *err);
void pinfold_past_release(struct pinfold_past *past);

/* The caller's folder of policies. Free it afterwards. */
char *pinfold_past_user_dir(struct pinfold_error *err);

/* Returns a new, short form of @path: from the workspace or from "~", if it lies there. */
char *pinfold_past_shorten(const struct pinfold_past *past, const char *path);

#endif
