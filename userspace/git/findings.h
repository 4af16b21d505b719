/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes that a run was allowed to make in git folders, and that the user should look at. */
#ifndef PINFOLD_GIT_FINDINGS_H
#define PINFOLD_GIT_FINDINGS_H

#include <stdbool.h>
#include <stddef.h>

#include "util/cleanup.h"

/* The strings are the label's own bytes, and an address may hold a password. */
struct pinfold_git_new_address {
	char *path; /* of the configuration file */
	char *key;
	char *now;
	char *was; /* NULL for a new key */
	bool local; /* a push runs the hooks there, on this machine */
};

/* Starts out zeroed. */
struct pinfold_git_findings {
	struct pinfold_git_new_address *addresses;
	size_t address_count;
	bool more_addresses;
};

void pinfold_git_findings_clear(struct pinfold_git_findings *findings);

#define __git_findings __cleanup(pinfold_git_findings_clear)

#endif
