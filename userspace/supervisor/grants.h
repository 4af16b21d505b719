/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes the policy of a run under way. A change is made whole or not at all, and is recorded. */
#ifndef PINFOLD_SUPERVISOR_GRANTS_H
#define PINFOLD_SUPERVISOR_GRANTS_H

#include "launch/run.h"

#define PINFOLD_GRANT_SECONDS_MAX (7 * 24 * 3600)

/* Both zero: until the run ends. */
struct pinfold_term {
	unsigned int seconds;
	bool save; /* for the project's later runs too */
};

struct pinfold_grants *pinfold_grants_new(struct pinfold_run *run);
void pinfold_grants_free(struct pinfold_grants *grants);

/* Here a path is the kernel's name for it, and a folder's ends in a slash. */
int pinfold_grants_add(struct pinfold_grants *grants, const struct pinfold_grant_spec *items,
		       size_t count, struct pinfold_term term, struct pinfold_error *err);

/* Fails if a rule, a taint or a cut would leave @grant with no effect. */
int pinfold_grants_vet(const struct pinfold_grants *grants, const struct pinfold_grant_spec *grant,
		       struct pinfold_error *err);

/* Whether the policy in force gives what @grant does. */
bool pinfold_grants_cover(const struct pinfold_grants *grants,
			  const struct pinfold_grant_spec *grant);

/* Reads the policy files again. Unless @reset, what was allowed but not saved stays. */
int pinfold_grants_reload(struct pinfold_grants *grants, bool reset, struct pinfold_error *err);

/* A stopped supervisor can't end a grant on time, so those with a time limit rest meanwhile. */
void pinfold_grants_pause(struct pinfold_grants *grants, bool paused);

#endif
